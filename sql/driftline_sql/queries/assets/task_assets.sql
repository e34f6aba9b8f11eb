-- One row for each asset `a` of each task in a Scope. An MCP tool gives a second row, for its server.
SELECT
    id, session_id, digest, app, started, screen_score, screen_verdict, a,
    length(interventions.message) AS interventions_found, length(unclear_turns) AS turns_unclear,
    if(whole_server, 'mcp_server', a.kind) AS kind, a.server AS server, if(whole_server, a.server, a.name) AS name,
    -- A task counts once for a server, however many of its tools it used.
    NOT whole_server OR nth_of_server = 1 AS counts_task
FROM tasks FINAL
ARRAY JOIN assets AS a, arrayEnumerateUniq(assets.server) AS nth_of_server
ARRAY JOIN if(a.kind = 'mcp_tool', [0, 1], [0]) AS whole_server
WHERE
    -- include: tasks/in_scope
