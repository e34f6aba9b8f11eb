-- The apps that report hand-offs as events.
SELECT DISTINCT app FROM events WHERE kind = 'handoff'
