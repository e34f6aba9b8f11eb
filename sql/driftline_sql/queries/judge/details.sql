SELECT id, verdict FROM verdict_details FINAL WHERE id IN {keys:Array(String)} AND task_id = {task_id:String}
