SELECT result FROM suite_results FINAL WHERE run_id = {id:String} ORDER BY position
