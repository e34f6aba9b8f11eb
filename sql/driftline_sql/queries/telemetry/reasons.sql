SELECT id, task_id, reason FROM verdict_details FINAL WHERE id IN {keys:Array(String)}
