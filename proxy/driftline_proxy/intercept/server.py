"""The worker that serves HTTPS_PROXY mode."""

import asyncio
import hmac
import logging
import secrets
import socket
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from mitmproxy.addons import core, next_layer, proxyauth, proxyserver, tlsconfig, upstream_auth
from mitmproxy.master import Master
from mitmproxy.options import Options
from mitmproxy.proxy import server as mitmproxy_server
from mitmproxy.proxy.mode_servers import ServerInstance
from pydantic import SecretStr

from driftline_proxy.intercept.addon import HandOver
from driftline_proxy.intercept.authority import authority_folder
from driftline_proxy.intercept.hosts import ListedHosts
from driftline_proxy.outbound import outbound_proxy
from driftline_proxy.recorder import Recorder
from driftline_proxy.reverse import server as reverse
from driftline_proxy.settings import ProxySettings

_IDLE_SECONDS = 7 * 24 * 3600  # the relay applies proxy.silence_seconds itself


class _Token(proxyauth.Validator):
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def __call__(self, username: str, password: str) -> bool:
        return hmac.compare_digest(password.encode(), self._token)


def serve(listener: socket.socket, settings: ProxySettings, data: Path, labels: dict[str, str]) -> None:
    """Runs until SIGTERM or SIGINT."""
    # mitmproxy's messages quote URLs and headers.
    logging.getLogger("mitmproxy").setLevel(logging.CRITICAL)
    recorder = Recorder(data, settings, labels)
    try:
        asyncio.run(_serve(listener, settings, data, recorder))
    finally:
        recorder.close()


async def _serve(listener: socket.socket, settings: ProxySettings, data: Path, recorder: Recorder) -> None:
    hosts = ListedHosts(settings, recorder.secret)
    token = secrets.token_hex(16)
    relay = reverse.ReverseProxy(settings.model_copy(update={"token": SecretStr(token)}), hosts, recorder)
    relay_listener = socket.create_server(("127.0.0.1", 0), backlog=reverse.BACKLOG)
    addon = HandOver(hosts, relay_listener.getsockname()[1], token)
    front = await _mitmproxy(settings, data, hosts, addon, listener.getsockname()[1])
    server = await asyncio.start_server(front.handle_stream, sock=listener, backlog=reverse.BACKLOG)
    await reverse.serve_until_signal(relay_listener, relay, on_signal=server.close)


async def _mitmproxy(
    settings: ProxySettings, data: Path, hosts: ListedHosts, addon: HandOver, own_port: int
) -> "ServerInstance[Any]":
    master = Master(Options(confdir=str(authority_folder(data))))
    servers, auth = proxyserver.Proxyserver(), proxyauth.ProxyAuth()  # type: ignore[no-untyped-call]
    addons = (core.Core(), auth, servers, next_layer.NextLayer(), tlsconfig.TlsConfig())
    master.addons.add(*addons, upstream_auth.UpstreamAuth(), addon)  # type: ignore[no-untyped-call]
    mode, login = _onward_mode(own_port)
    options = {
        "server": False,  # the listening socket is inherited
        "mode": [mode],
        "upstream_auth": login,
        "allow_hosts": [hosts.pattern],
        "connection_strategy": "lazy",
        "upstream_cert": False,
        "http2": False,
        "websocket": False,
    }
    if "tcp_timeout" in master.options:
        options["tcp_timeout"] = _IDLE_SECONDS
    else:
        vars(mitmproxy_server)["TCP_TIMEOUT"] = _IDLE_SECONDS  # a constant of ten minutes before version 12
    master.options.update(**options)  # type: ignore[no-untyped-call]
    if settings.token:
        auth.validator = _Token(settings.token.get_secret_value())
    await master.running()
    return ServerInstance.make(mode, servers)


def _onward_mode(own_port: int) -> tuple[str, str | None]:
    """Hosts that are not listed go through the network proxy that this machine already had."""
    onward = urlsplit(outbound_proxy("https://unlisted.invalid", own_port))
    if not onward.netloc:
        return "regular", None
    login, _, address = onward.netloc.rpartition("@")
    return f"upstream:{onward.scheme}://{address}", unquote(login) or None
