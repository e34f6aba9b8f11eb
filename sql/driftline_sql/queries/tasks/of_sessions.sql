SELECT * FROM tasks FINAL
WHERE started BETWEEN {since:DateTime64(3, 'UTC')} AND {until:DateTime64(3, 'UTC')}
    AND session_id IN {keys:Array(String)} AND NOT deleted
ORDER BY session_id, first_message
