"""Turns one exchange or channel into records, as it happens."""

import time

import orjson

from driftline_proxy.capture import Ending, Headers, Transport
from driftline_proxy.spool.format import FRAME_FIELDS, Kind, Record
from driftline_proxy.spool.writer import SpoolWriter


class Recording:
    """Steps collect until `flush`, which must come before the bytes are forwarded. No method raises.

    The URL and the headers must be masked already.
    """

    __slots__ = (
        "_is_channel",
        "_limit",
        "_number",
        "_on_disk",
        "_over",
        "_queued",
        "_records",
        "_request_bytes",
        "_response_bytes",
        "_writer",
        "ended",
    )

    def __init__(
        self,
        writer: SpoolWriter,
        body_limit: int,
        upstream: str,
        method: str,
        url: str,
        headers: Headers,
        caller: str = "",
    ) -> None:
        self.ended = False
        self._writer = writer
        self._limit = body_limit
        self._number = next(writer.numbers)
        self._queued: list[Record] = []
        self._records = 0
        self._request_bytes = 0
        self._response_bytes = 0
        self._on_disk = False
        self._is_channel = False
        self._over = False
        self._queue(Kind.OPENING, _json([upstream, method, url, headers, caller]))
        writer.count("requests")

    def request_bytes(self, chunk: bytes) -> None:
        self._queue_body(Kind.REQUEST_BYTES, Kind.REQUEST_TRUNCATED, chunk, self._request_bytes)
        self._request_bytes += len(chunk)

    def request_unfinished(self) -> None:
        self._queue(Kind.REQUEST_TRUNCATED, b"")

    def response_head(self, status: int, headers: Headers) -> None:
        self._queue(Kind.RESPONSE_HEAD, _json([status, headers]))

    def response_bytes(self, chunk: bytes) -> None:
        self._queue_body(Kind.RESPONSE_BYTES, Kind.RESPONSE_TRUNCATED, chunk, self._response_bytes)
        self._response_bytes += len(chunk)

    def become_channel(self, transport: Transport) -> None:
        """From here on the call is read as frames, not as one exchange."""
        self._is_channel = True
        self._queue(Kind.CHANNEL, transport.encode())

    def frame(self, from_client: bool, data: bytes, truncated: bool = False) -> None:
        """Written at once. A channel outlives a full spool: it loses only the frames of that time."""
        if self._over:
            return
        fields = FRAME_FIELDS.pack(next(self._writer.numbers), from_client, truncated)
        frame = Record(Kind.FRAME, self._number, time.time(), fields + data)
        if self._writer.has_room() and self._writer.append([*self._queued, frame]):
            self._queued, self._on_disk = [], True
        else:
            self._writer.count("dropped")

    def flush(self) -> None:
        if not self._queued:
            return
        if (self._on_disk or self._writer.has_room()) and self._writer.append(self._queued):
            self._queued, self._on_disk = [], True
        elif self.ended or not self._is_channel:
            self._drop()

    def end(self, ending: Ending, error: str = "") -> None:
        """Only the first ending counts."""
        if self.ended:
            return
        self.ended = True
        if ending is not Ending.COMPLETE:
            self._writer.count(ending.value)
        self._queue(Kind.END, _json([ending, error, self._records]))
        self.flush()
        self._over = True

    def _queue(self, kind: Kind, payload: bytes) -> None:
        if not self._over:
            self._queued.append(Record(kind, self._number, time.time(), payload))
            self._records += 1

    def _queue_body(self, kind: Kind, truncation: Kind, chunk: bytes, seen: int) -> None:
        room = self._limit - seen
        if chunk and room > 0:
            self._queue(kind, chunk[:room])
        if 0 <= room < len(chunk):
            self._queue(truncation, b"")

    def _drop(self) -> None:
        self._queued, self._over = [], True
        self._writer.count("dropped")
        if self._on_disk:
            self._writer.owe(Record(Kind.END, self._number, time.time(), _json([Ending.DROPPED, "", None])))


def _json(value: list[object]) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:
        return orjson.dumps(_without_surrogates(value))


def _without_surrogates(value: object) -> object:
    """Header bytes that are not UTF-8 arrive as lone surrogates, which JSON cannot hold."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, list | tuple):
        return [_without_surrogates(each) for each in value]
    return value
