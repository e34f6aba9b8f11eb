"""Writes HTTP heads from the bytes that were received, so that nothing is added, merged or recased."""

from collections.abc import Sequence

HeaderList = Sequence[tuple[bytes, bytes]]

LAST_CHUNK = b"0\r\n\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
UPGRADE = b"Connection: Upgrade\r\nUpgrade: websocket\r\n"

_ONE_HOP = frozenset(
    b"connection keep-alive proxy-connection proxy-authorization proxy-authenticate te trailer "
    b"transfer-encoding upgrade http2-settings".split()
)
_NOT_FOR_UPSTREAM = _ONE_HOP | {b"host", b"expect"}


def request_lines(headers: HeaderList, connection: str) -> bytes:
    dropped = _also_named(_NOT_FOR_UPSTREAM, connection)
    return b"".join(
        [
            b"%b: %b\r\n" % header
            for header in headers
            if (name := header[0].lower()) not in dropped and not name.startswith(b"x-driftline-")
        ]
    )


def response_lines(headers: HeaderList, connection: str) -> bytes:
    dropped = _also_named(_ONE_HOP, connection)
    return b"".join([b"%b: %b\r\n" % header for header in headers if header[0].lower() not in dropped])


def as_chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data) if data else b""


def wire_bytes(text: str) -> bytes:
    """The reverse of how aiohttp decodes a head."""
    return text.encode("utf-8", "surrogateescape")


def _also_named(names: frozenset[bytes], connection: str) -> frozenset[bytes]:
    """A Connection header can list further headers that belong to one hop. The body's length never does."""
    if not connection or connection == "keep-alive":
        return names
    listed = {name.strip() for name in wire_bytes(connection).lower().split(b",")}
    return names | (listed - {b"content-length"})
