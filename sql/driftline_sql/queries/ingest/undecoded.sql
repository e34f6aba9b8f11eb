SELECT method, leftUTF8(splitByChar('?', url)[1], 200) AS address, decode_error AS cause, count() AS calls
FROM calls FINAL
WHERE time >= {since:DateTime64(3, 'UTC')} AND source IN ('proxy', 'stdio', 'har') AND dialect = ''
GROUP BY method, address, cause
ORDER BY calls DESC, address
LIMIT 10
