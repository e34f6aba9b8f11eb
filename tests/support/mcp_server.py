"""A server on the official MCP SDK, version 1 or 2. Arguments: stdio, sse or streamable-http; a port."""

import os
import sys

import anyio
import uvicorn

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer
    from mcp.server.fastmcp.exceptions import ToolError

server = MCPServer("shop", log_level="CRITICAL")


@server.tool()
def echo(text: str) -> str:
    """Say it back."""
    return text


@server.tool()
def fail() -> str:
    """Always fails."""
    raise ToolError("out of stock")


@server.tool()
async def hang() -> str:
    """Never answers."""
    await anyio.sleep_forever()


@server.tool()
def crash() -> str:
    """Ends the server."""
    os._exit(1)


if __name__ == "__main__":
    if sys.argv[1] == "stdio":
        server.run()
    else:
        app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
        uvicorn.run(app, port=int(sys.argv[2]), log_level="critical")
