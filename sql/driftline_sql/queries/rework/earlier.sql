-- What one user had delivered in other sessions, newest first.
SELECT id, question
FROM tasks FINAL
WHERE NOT deleted
  AND started >= {since:DateTime64(3, 'UTC')} AND started < {until:DateTime64(3, 'UTC')}
  AND app = {app:String} AND user = {user:String} AND (user != '' OR source = {source:String})
  AND session_id != {session_id:String} AND (answered OR tool_calls > 0)
ORDER BY started DESC
LIMIT 500
