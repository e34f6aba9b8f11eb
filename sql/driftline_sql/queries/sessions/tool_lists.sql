-- Each MCP server's distinct lists of tools, the latest last.
SELECT provider, app, dialect, tools FROM calls
WHERE time BETWEEN {since:DateTime64(3, 'UTC')} AND {until:DateTime64(3, 'UTC')}
    AND kind = 'mcp' AND tools != '' AND provider IN {keys:Array(String)}
GROUP BY provider, app, dialect, tools
ORDER BY max(time)
