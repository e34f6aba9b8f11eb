"""The proxy as a whole: its ports and the workers behind them."""

import logging
import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

from driftline_proxy.outbound import is_local_port, is_loopback
from driftline_proxy.settings import ProxySettings
from driftline_proxy.workers import Work, Workers

_BACKLOG = 4096


class CannotStart(Exception):
    pass


def listen(host: str, port: int) -> socket.socket:
    """Workers share this socket, so connections wait in its queue while one is being replaced."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (socket.getaddrinfo(host, port, family)[0][4][0], port), family=family, backlog=_BACKLOG
        )
    except socket.gaierror as error:
        raise CannotStart(f"the proxy cannot listen on {host}: {error.strerror}") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise CannotStart(f"the proxy cannot listen on {host} port {port}: {cause}") from None


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class ProxyService:
    """Listens from the moment it is made. Raises CannotStart."""

    def __init__(self, settings: ProxySettings, data: Path, labels: dict[str, str] | None = None) -> None:
        if any(
            is_local_port(url, settings.port)
            for url in (settings.default_upstream, *settings.routes.values())
        ):
            raise CannotStart(f"an upstream is the proxy's own port {settings.port}; give the proxy another")
        self._settings = settings
        self.certificate = None if settings.intercept_port is None else _intercept_certificate(settings, data)
        self._listeners = [listen(settings.host, settings.port)]
        self.url = local_url(self._listeners[0])
        self.intercept_url = ""
        arguments = (settings, data, labels or {})
        self._works: list[Work] = [partial(_reverse, self._listeners[0], *arguments)] * settings.workers
        if settings.intercept_port is not None:
            self._listeners.append(listen(settings.host, settings.intercept_port))
            self.intercept_url = local_url(self._listeners[1])
            self._works.append(partial(_intercept, self._listeners[1], *arguments))

    def run(self, wanted: Callable[[], bool] | None = None) -> None:
        """Until SIGTERM or SIGINT, or until `wanted` says no."""
        logging.basicConfig(format="driftline proxy: %(message)s")
        workers = Workers(self._works)
        try:
            workers.keep_running(wanted)
        finally:
            self.close()
            workers.stop(self._settings.grace_seconds)

    def close(self) -> None:
        for listener in self._listeners:
            listener.close()


def _reverse(listener: socket.socket, settings: ProxySettings, data: Path, labels: dict[str, str]) -> None:
    # Imported in the worker, which keeps the supervising process small.
    from driftline_proxy.reverse.server import serve

    serve(listener, settings, data, labels)


def _intercept(listener: socket.socket, settings: ProxySettings, data: Path, labels: dict[str, str]) -> None:
    from driftline_proxy.intercept.server import serve

    serve(listener, settings, data, labels)


def _intercept_certificate(settings: ProxySettings, data: Path) -> Path:
    from driftline_proxy.intercept.authority import ensure_certificate

    if not is_loopback(settings.host) and not settings.token:
        raise CannotStart("HTTPS_PROXY mode reaches any host, so off loopback it needs DRIFTLINE_PROXY_TOKEN")
    try:
        return ensure_certificate(data)
    except OSError as error:
        raise CannotStart(f"cannot keep the certificate authority in {data}: {error.strerror}") from None
