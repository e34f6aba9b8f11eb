"""The one exception to passing bytes unchanged: the `endpoint` event of MCP's legacy SSE transport.

It tells the client where to post, as a path of the upstream, which through the proxy is another path.
"""

import re
from urllib.parse import urljoin, urlsplit

from driftline_proxy.routes import Route, Router

_EVENT = re.compile(rb"(?m)^event: ?endpoint\r?\n(?:(?:id|retry):.*\n)*data: ?(\S+)(?=\r?\n)")
_UNFINISHED_EVENT = re.compile(rb"(?m)^event: ?endpoint\r?\n?(?:(?:id|retry):.*\n)*.*\Z")
_DATA_LINE = re.compile(rb"(?m)^data:.*\n")
_SEARCH_BYTES = 16 * 1024


class EndpointRewriter:
    """Looks at a stream's first event only, and holds back nothing but the start of an `endpoint` event."""

    def __init__(self, router: Router, route: Route, client_target: str, upstream_target: str) -> None:
        self._router = router
        self._route = route
        self._client_target = client_target
        self._upstream_url = route.origin + upstream_target
        self._held = b""
        self._searching = True

    def feed(self, chunk: bytes, last: bool) -> bytes:
        if not self._searching:
            return chunk
        data, self._held = self._held + chunk, b""
        if event := _EVENT.search(data):
            self._searching = False
            return data[: event.start(1)] + self._through_proxy(event[1]) + data[event.end(1) :]
        if last or len(data) > _SEARCH_BYTES or _DATA_LINE.search(data):
            self._searching = False
            return data
        start = _start_of_unfinished(data)
        self._held = data[start:]
        return data[:start]

    def _through_proxy(self, endpoint: bytes) -> bytes:
        text = endpoint.decode("latin-1")
        try:
            wanted = urlsplit(urljoin(self._upstream_url, text))
            if wanted.hostname != urlsplit(self._route.origin).hostname:
                return endpoint
            path = self._router.proxy_path(self._route, wanted.path or "/")
            unaided = urlsplit(urljoin(self._client_target, text))
        except ValueError:
            return endpoint
        if not unaided.netloc and unaided.path == path:
            return endpoint
        return (f"{path}?{wanted.query}" if wanted.query else path).encode("latin-1")


def _start_of_unfinished(data: bytes) -> int:
    if event := _UNFINISHED_EVENT.search(data):
        return event.start()
    line_start = data.rfind(b"\n") + 1
    line = data[line_start:]
    may_become_one = b"event: endpoint".startswith(line) or b"event:endpoint".startswith(line)
    return line_start if may_become_one else len(data)
