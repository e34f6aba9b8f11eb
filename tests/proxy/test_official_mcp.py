"""The official MCP client and server, on each transport, from the wire to the stored calls."""

import socket
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import anyio
import mcp
import pytest
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.commands import DRIFTLINE, free_port, wait_until
from tests.support.proxy import RunningProxy, stored_calls

SERVER = [sys.executable, str(Path(__file__).parents[1] / "support" / "mcp_server.py")]
HAS_STATELESS_PROTOCOL = hasattr(mcp, "Client")
MODES = ["legacy", "auto"] if HAS_STATELESS_PROTOCOL else ["legacy"]
LONG = "长" * 50_000


@asynccontextmanager
async def session_on(transport, mode):
    if HAS_STATELESS_PROTOCOL:
        async with mcp.Client(transport, mode=mode) as client:
            yield client
    else:
        async with transport as (read, write, *_), mcp.ClientSession(read, write) as session:
            await session.initialize()
            yield session


@contextmanager
def http_server(transport):
    port = free_port()
    with subprocess.Popen([*SERVER, transport, str(port)]) as process:
        try:
            wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None, "the server")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def stdio(data):
    arguments = [*DRIFTLINE[1:], "mcp", "--name", "shop", "--data", str(data), "--", *SERVER, "stdio"]
    return stdio_client(StdioServerParameters(command=sys.executable, args=arguments), errlog=sys.__stderr__)


async def use_tools(transport, mode="legacy"):
    async with session_on(transport, mode) as session:
        assert "echo" in [tool.name for tool in (await session.list_tools()).tools]
        with anyio.move_on_after(1):
            await session.call_tool("hang", {})
        assert (await session.call_tool("echo", {"text": LONG})).content[0].text == LONG
        assert (await session.call_tool("fail", {})).model_dump(by_alias=True)["isError"]
        with pytest.raises(Exception, match=r"(?i)unknown|not found"):
            await session.get_prompt("missing")


def check_records(api):
    def tool_calls():
        calls = {call["tool"]: call for call in stored_calls(api) if call["operation"] == "tools/call"}
        return calls if len(calls) == 3 else None

    tools = wait_until(tool_calls, "three tool calls", seconds=30)
    assert {(call["kind"], call["provider"]) for call in tools.values()} == {("mcp", "shop")}
    assert tools["echo"]["ending"] == "complete" and LONG in tools["echo"]["text"]
    assert tools["fail"]["error_type"] == "tool_error" and "out of stock" in tools["fail"]["error"]
    assert tools["hang"]["ending"] in ("cancelled", "unanswered", "cut_off")
    others = {call["operation"]: call for call in stored_calls(api)}
    assert others["prompts/get"]["error_type"] == "protocol_error"
    assert "Say it back." in str(api.get("calls/detail", id=others["tools/list"]["id"]))


@pytest.mark.parametrize("mode", MODES)
async def test_stdio(context, api, mode):
    await use_tools(stdio(context.settings.data), mode)
    check_records(api)


@pytest.mark.slow
async def test_a_call_that_kills_its_server_is_recorded_as_unanswered(context, api):
    with suppress(Exception):
        async with session_on(stdio(context.settings.data), "legacy") as session:
            await session.call_tool("crash", {})
    assert [call["ending"] for call in stored_calls(api) if call["tool"] == "crash"] == ["unanswered"]


@pytest.mark.parametrize("mode", MODES)
async def test_streamable_http(context, api, mode):
    with (
        http_server("streamable-http") as url,
        RunningProxy(context.settings.data, "--upstream", f"shop={url}/mcp", "--workers", 2) as proxy,
    ):
        await use_tools(streamable_http_client(f"{proxy.url}/shop"), mode)
    check_records(api)


@pytest.mark.parametrize(("base", "path"), [("", "/sse"), pytest.param("/sse", "", marks=pytest.mark.slow)])
async def test_legacy_sse(context, api, base, path):
    with (
        http_server("sse") as url,
        RunningProxy(context.settings.data, "--upstream", f"shop={url}{base}", "--workers", 2) as proxy,
    ):
        await use_tools(sse_client(f"{proxy.url}/shop{path}"))
    check_records(api)
