SELECT id, passed, failed, run FROM suite_runs FINAL WHERE id IN {keys:Array(String)}
