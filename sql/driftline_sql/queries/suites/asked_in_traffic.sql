-- Which of these questions, in lower case and with letters and digits only, somebody really asked.
SELECT DISTINCT replaceRegexpAll(lowerUTF8(question), '[^\\p{L}\\p{N}]', '') AS folded
FROM tasks
WHERE NOT deleted AND hex(MD5(folded)) IN {keys:Array(String)}
