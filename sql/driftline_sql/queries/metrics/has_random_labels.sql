SELECT 1 AS found FROM labels WHERE random LIMIT 1
