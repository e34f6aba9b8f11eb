"""Keeps other web pages from driving the dashboard, and the dashboard from loading anything foreign."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_POLICY = (
    "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; frame-ancestors 'none'; form-action 'none'"
)


class Guard:
    """Streamlit trusts every port of localhost, and looks up this machine's public address to judge any other
    origin. Refusing foreign origins here first prevents both.
    """

    def __init__(self, app: ASGIApp, *, any_host: bool) -> None:
        self._app = app
        self._any_host = any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                headers["Referrer-Policy"] = "same-origin"
            await send(message)

        problem = "" if scope["type"] == "lifespan" else self._problem(Headers(scope=scope))
        if not problem:
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await PlainTextResponse(problem, 403)(scope, receive, send)

    def _problem(self, headers: Headers) -> str:
        host = headers.get("host", "")
        if not self._any_host and not _names_loopback(host):
            return "Without a token, the dashboard answers only as localhost. Set DRIFTLINE_API_TOKEN."
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return "The dashboard takes no request from another site. A reverse proxy must pass Host on."
        return ""


def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
