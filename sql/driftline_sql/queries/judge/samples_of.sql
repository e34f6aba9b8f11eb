SELECT task_id, chance, picked FROM samples FINAL WHERE task_id IN {keys:Array(String)}
