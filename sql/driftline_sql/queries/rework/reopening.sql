-- These users' tasks that open by asking for earlier work to be redone or undone.
SELECT id, session_id, app, user, source, started, question
FROM tasks FINAL
WHERE reopens AND NOT deleted
  AND started >= {since:DateTime64(3, 'UTC')} AND started <= {until:DateTime64(3, 'UTC')}
  AND user IN {keys:Array(String)}
  AND (user != '' OR source IN {personal_sources:Array(String)})
