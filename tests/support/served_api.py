"""The real API server on a loopback port, in the test's own process."""

import asyncio
import http.client
import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass

from aiohttp import web

from driftline_evaluator.api.server import build_app


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Served:
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def send(self, method, path, body=None, token="", headers=None):
        """A path without a leading slash is an operation's. A body that is not bytes goes as JSON."""
        sent = {"Content-Type": "application/json"} if method == "POST" else {}
        sent |= {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(
                method, path if path[0] == "/" else f"/api/v1/{path}", body, sent | (headers or {})
            )
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()


@contextmanager
def serving(context):
    async def ready():
        return ""

    async def start():
        await runner.setup()
        await web.SockSite(runner, listener).start()

    loop, listener = asyncio.new_event_loop(), socket.create_server(("127.0.0.1", 0))
    runner = web.AppRunner(build_app(context, ready), access_log=None, shutdown_timeout=0.1)
    loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield Served(listener.getsockname()[1])
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
