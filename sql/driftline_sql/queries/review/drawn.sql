SELECT task_id, rubric, subject, max(chance) AS chance FROM labels FINAL
WHERE random AND task_id IN {keys:Array(String)}
GROUP BY task_id, rubric, subject
