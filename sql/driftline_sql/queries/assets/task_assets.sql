-- One row for each asset of each task in a Scope. An MCP tool gives a second row, for its server.
SELECT
    id, session_id, digest, app, started, own_name, implicit,
    if(whole_server, 'mcp_server', own_kind) AS kind, server, if(whole_server, server, own_name) AS name
FROM tasks FINAL
ARRAY JOIN assets.kind AS own_kind, assets.server AS server, assets.name AS own_name, assets.implicit AS implicit
ARRAY JOIN if(own_kind = 'mcp_tool', [0, 1], [0]) AS whole_server
WHERE
    -- include: tasks/in_scope
