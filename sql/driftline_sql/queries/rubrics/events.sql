SELECT id, time, action, rubric, rubric_version, actor, note, detail FROM rubric_events FINAL ORDER BY id
