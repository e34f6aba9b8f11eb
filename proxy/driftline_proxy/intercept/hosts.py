"""Which hosts HTTPS_PROXY mode records, and the route to each."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from driftline_proxy.routes import NoRoute, Route, Router
from driftline_proxy.settings import ProxySettings

_DEFAULT_PORTS = {"http": 80, "https": 443}
_TAGGED_TARGET = re.compile(r"/((?:[0-9a-f]{2})+)(/.*)", re.DOTALL)


class ListedHosts(Router):
    """Routes by the origin that the addon puts at the front of the path."""

    def __init__(self, settings: ProxySettings, secret: bytes) -> None:
        super().__init__(settings, secret)
        self._by_address = {_address(route.origin): route for route in self.routes}
        self._by_origin: dict[str, Route] = {}
        entries = [*self._by_address, *settings.intercept_hosts]
        self.pattern = "^(?:" + "|".join(map(_as_pattern, entries)) + ")$"
        self._listed = re.compile(self.pattern, re.IGNORECASE)

    def tag(self, scheme: str, host: str, port: int) -> str:
        """The path prefix that stands for this origin; empty when it is not listed."""
        if not self._listed.match(f"{host}:{port}"):
            return ""
        name = f"[{host}]" if ":" in host else host.lower()
        origin = f"{scheme}://{name}" if port == _DEFAULT_PORTS.get(scheme) else f"{scheme}://{name}:{port}"
        return "/" + origin.encode().hex()

    def resolve(self, target: str, has_azure_key: bool = False) -> tuple[Route, str]:
        tagged = _TAGGED_TARGET.fullmatch(target)
        if not tagged:
            raise NoRoute(400, "the request names no path")
        origin = bytes.fromhex(tagged[1]).decode()
        if origin not in self._by_origin:
            unnamed = Route.parse(urlsplit(origin).hostname or "", "", origin)
            route = self._by_address.get(_address(origin), unnamed)
            self._by_origin[origin] = replace(route, origin=origin, basic_auth=b"", intercepted=True)
        return self._by_origin[origin], tagged[2]


def _address(origin: str) -> str:
    parts = urlsplit(origin)
    return f"{parts.hostname}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"


def _as_pattern(entry: str) -> str:
    """An entry without a port stands for every port."""
    any_port = "" if re.search(r":\d+$", entry) else r":\d+"
    return re.escape(entry).replace(r"\*", ".*") + any_port
