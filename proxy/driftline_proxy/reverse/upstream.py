"""Connections to upstreams: aiohttp's pool and parser without its session.

A session would retry, merge repeated headers and add its own, and it takes half of a proxy's time.
"""

import asyncio
import os
import socket
import ssl
from base64 import b64encode

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError, RawResponseMessage
from yarl import URL

from driftline_proxy.outbound import outbound_proxy
from driftline_proxy.reverse.heads import wire_bytes
from driftline_proxy.routes import Route
from driftline_proxy.settings import ProxySettings

UPSTREAM_ERRORS = (aiohttp.ClientError, HttpProcessingError, aiohttp.EofStream, OSError)
HEADER_BYTES = 64 * 1024
HEADER_COUNT = 512
BUFFER_BYTES = 128 * 1024

# Many servers close an idle connection after 5 s, and a call sent just then would fail.
_IDLE_SECONDS = 4
_PROBE_SECONDS = 60


class Upstream:
    def __init__(self, route: Route, settings: ProxySettings) -> None:
        url, proxy = URL(route.origin), outbound_proxy(route.origin, settings.intercept_port)
        self._pool = aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS, socket_factory=_socket)
        self._address = aiohttp.ClientRequest(
            "GET", url, proxy=URL(proxy) if proxy else None, loop=asyncio.get_running_loop()
        )
        self._timeout = aiohttp.ClientTimeout(connect=settings.connect_seconds)
        self._silence = settings.silence_seconds or None
        self._own_lines = b"Host: %b\r\n" % wire_bytes(url.host_port_subcomponent or "")
        self._target_prefix = ""
        if self._address.proxy and url.scheme == "http":
            self._target_prefix = str(url.origin())
            if self._address.proxy.user:
                login = f"{self._address.proxy.user}:{self._address.proxy.password or ''}"
                self._own_lines += b"Proxy-Authorization: Basic %b\r\n" % b64encode(login.encode())

    def head(self, method: str, target: str, lines: bytes) -> bytes:
        first = wire_bytes(f"{method} {self._target_prefix}{target} HTTP/1.1\r\n")
        return b"".join((first, self._own_lines, lines, b"\r\n"))

    async def connect(self, method: str) -> tuple[Connection, ResponseHandler]:
        connection = await self._pool.connect(self._address, [], self._timeout)
        protocol = connection.protocol
        assert protocol is not None
        protocol.set_response_params(
            skip_payload=method == "HEAD",
            read_until_eof=True,
            auto_decompress=False,
            read_timeout=self._silence,
            read_bufsize=BUFFER_BYTES,
            max_line_size=HEADER_BYTES,
            max_field_size=HEADER_BYTES,
            max_headers=HEADER_COUNT,
        )
        return connection, protocol

    async def close(self) -> None:
        await self._pool.close()


async def final_response(protocol: ResponseHandler) -> tuple[RawResponseMessage, aiohttp.StreamReader]:
    while True:
        message, body = await protocol.read()
        if message.code >= 200 or message.code == 101:
            return message, body


def describe(error: BaseException) -> str:
    """Built from the error's kind, because aiohttp's own texts can hold the URL with its key."""
    cause = error.os_error if isinstance(error, aiohttp.ClientConnectorDNSError) else error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate was refused: {cause.verify_message}"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its name was not found"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the outbound proxy answered {error.status}"
    if isinstance(error, TimeoutError):
        return "it timed out"
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return os.strerror(error.errno).lower()
    if isinstance(error, HttpProcessingError):
        return "its answer was not valid HTTP"
    return "it closed the connection"


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Probes keep a gateway from forgetting a connection while a model thinks in silence."""
    family, kind, protocol, _, _ = address
    opened = socket.socket(family, kind, protocol)
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if hasattr(socket, "TCP_KEEPIDLE"):
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _PROBE_SECONDS)
    return opened
