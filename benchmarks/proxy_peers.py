"""The servers around the proxy benchmark: `python -m benchmarks.proxy_peers ROLE PORT [UPSTREAM]`."""

import asyncio
import json
import logging
import re
import resource
import sys
import time

import uvloop

CHUNK_SECONDS = 0.5
CHUNKS = 10

_LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
_STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_CHOICE = {"index": 0, "message": {"role": "assistant", "content": "word " * 100}, "finish_reason": "stop"}
_USAGE = {"prompt_tokens": 500, "completion_tokens": 100}
_BODY = json.dumps({"id": "chatcmpl-1", "model": "gpt-4o", "choices": [_CHOICE], "usage": _USAGE}).encode()
_ANSWER = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (
    len(_BODY),
    _BODY,
)


def allow_many_connections():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(8192, hard)), hard))


class Upstream(asyncio.Protocol):
    """Much faster than any proxy here. It reads the whole request before it answers."""

    def connection_made(self, transport):
        self._transport, self._head, self._remaining = transport, b"", None

    def data_received(self, data):
        if self._remaining is None:
            self._head, complete, data = (self._head + data).partition(b"\r\n\r\n")
            if not complete:
                return
            self._remaining = int(_LENGTH.search(self._head)[1])
        self._remaining -= len(data)
        if self._remaining <= 0:
            self._answer(self._head.split(b" ", 2)[1])
            self._head, self._remaining = b"", None

    def _answer(self, path):
        if path == b"/quick-stream":
            self._transport.write(_STREAM_HEAD)
            self._send_chunks(2, 0.001)
        elif path == b"/slow-stream":
            self._transport.write(_STREAM_HEAD)
            self._send_chunks(CHUNKS, CHUNK_SECONDS)
        else:
            self._transport.write(_ANSWER)

    def _send_chunks(self, count, pause):
        if self._transport.is_closing():
            return
        if count == 0:
            self._transport.write(b"0\r\n\r\n")
            return
        event = b'data: {"sent": %f, "padding": "%b"}\n\n' % (time.monotonic(), b"x" * 150)
        self._transport.write(b"%x\r\n%b\r\n" % (len(event), event))
        asyncio.get_running_loop().call_later(pause, self._send_chunks, count - 1, pause)


async def upstream(port):
    server = await asyncio.get_running_loop().create_server(Upstream, "127.0.0.1", port, backlog=4096)
    await server.serve_forever()


async def bare(port, upstream_url):
    """A streaming pass-through as aiohttp's documentation would have it, on uvloop, recording nothing."""
    from aiohttp import ClientSession, DummyCookieJar, TCPConnector, web

    session = ClientSession(
        connector=TCPConnector(limit=0), cookie_jar=DummyCookieJar(), auto_decompress=False
    )

    async def forward(request):
        headers = request.headers.copy()
        del headers["Host"]
        url, body = upstream_url + request.raw_path, await request.read()
        async with session.request(request.method, url, headers=headers, data=body) as answer:
            response = web.StreamResponse(status=answer.status, headers=answer.headers)
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
        await response.write_eof()
        return response

    logging.disable()  # or it pays for a traceback for each call that wrk abandons at the end of a run
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", forward)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port, backlog=4096).start()
    await asyncio.Event().wait()


def mitmproxy(port, upstream_url, folder):
    from mitmproxy.tools.main import mitmdump

    mode = f"reverse:{upstream_url}@127.0.0.1:{port}"
    mitmdump(["--quiet", "--mode", mode, "--set", f"confdir={folder}"])


if __name__ == "__main__":
    allow_many_connections()
    role, port, *rest = sys.argv[1:]
    if role == "mitmproxy":
        mitmproxy(int(port), *rest)
    else:
        uvloop.run({"upstream": upstream, "bare": bare}[role](int(port), *rest))
