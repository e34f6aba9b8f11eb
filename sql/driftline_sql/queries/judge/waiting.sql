SELECT count() AS tasks FROM judge_queue FINAL WHERE NOT done
