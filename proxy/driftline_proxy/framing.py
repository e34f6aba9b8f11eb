"""Finds whole messages in the bytes of a long-lived channel, in bounded memory, and records each."""

import re
import zlib

from driftline_proxy.spool.recording import Recording

_EVENT_END = re.compile(rb"(?:\r\n|\n|\r(?!\n)){2}")
_HAS_FIELD = re.compile(rb"(?:^|[\r\n])[^:\r\n]")
_INFLATE_BYTES = 256 * 1024


class MessageBuffer:
    """One direction's unfinished message."""

    def __init__(self, recording: Recording, from_client: bool, limit: int) -> None:
        self.data = bytearray()
        self._recording = recording
        self._from_client = from_client
        self._limit = limit
        self._truncated = False

    def add(self, piece: bytes) -> None:
        room = self._limit - len(self.data)
        self._truncated |= len(piece) > room
        self.data += piece[:room]

    def finish(self, keep: bool = True) -> None:
        if keep and self.data and not self.data.isspace():
            self._recording.frame(self._from_client, bytes(self.data), self._truncated)
        self.data, self._truncated = bytearray(), False


class LineFramer:
    def __init__(self, recording: Recording, from_client: bool, limit: int) -> None:
        self._line = MessageBuffer(recording, from_client, limit)

    def feed(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._line.add(end)
            self._line.finish()
        self._line.add(rest)

    def close(self) -> None:
        self._line.finish()


class EventFramer:
    """Server-sent events, each without its closing blank line. Keep-alive comments are left out."""

    ENCODINGS = ("", "identity", "gzip", "deflate")

    def __init__(self, recording: Recording, limit: int, encoding: str = "") -> None:
        self._event = MessageBuffer(recording, False, limit)
        self._line_ends = b""  # held back, as they may be half of a blank line
        compressed = encoding in ("gzip", "deflate")
        self._inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if compressed else None

    def feed(self, chunk: bytes) -> None:
        if self._inflater is None:
            self._split(chunk)
            return
        try:
            while plain := self._inflater.decompress(chunk, _INFLATE_BYTES):
                self._split(plain)
                chunk = self._inflater.unconsumed_tail
        except zlib.error:
            self._event.finish(keep=False)

    def _split(self, chunk: bytes) -> None:
        *ends, rest = _EVENT_END.split(self._line_ends + chunk)
        for end in ends:
            self._add(end)
            self._event.finish(keep=bool(_HAS_FIELD.search(self._event.data)))
        text = rest.rstrip(b"\r\n")
        self._add(text)
        self._line_ends = rest[len(text) :]

    def _add(self, piece: bytes) -> None:
        self._event.add(piece if self._event.data else piece.lstrip(b"\r\n"))


def is_event_channel(method: str, status: int, content_type: str, encoding: str) -> bool:
    """A GET answered with events can stay open for days, so it is recorded event by event."""
    is_events = content_type.lower().startswith("text/event-stream")
    return method == "GET" and status == 200 and is_events and encoding in EventFramer.ENCODINGS
