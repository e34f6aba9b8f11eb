"""Undoes Content-Encoding on the recorded copy of a body, in bounded memory."""

import io
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import brotli
import zstandard

DEFAULT_LIMIT = 32 * 1024 * 1024

_STEP = 1 << 16
_MOST_LAYERS = 4
_ZSTD_WINDOW = 1 << 27
# Before 1.2 the library cannot cap its output, and a dozen bytes can unpack to 16 MiB.
_BROTLI_CAN_CAP = hasattr(brotli.Decompressor, "can_accept_more_data")
_BROTLI_SIP = 16


@dataclass(slots=True)
class Unpacked:
    """A body that was cut short, or is damaged further on, gives what comes before."""

    data: bytes
    truncated: bool = False
    error: str = ""


def unpack(body: bytes, encoding: str, limit: int = DEFAULT_LIMIT) -> Unpacked:
    layers = [name for each in encoding.lower().split(",") if (name := each.strip()) not in ("", "identity")]
    if not layers or not body:
        return Unpacked(body[:limit], len(body) > limit)
    if len(layers) > _MOST_LAYERS or any(name not in _DECODERS for name in layers):
        return Unpacked(b"", error=f"unknown content encoding {encoding[:40]!r}")
    unpacked = Unpacked(body)
    for name in reversed(layers):
        inner = _unpack_layer(name, unpacked.data, limit)
        unpacked = Unpacked(inner.data, unpacked.truncated or inner.truncated, unpacked.error or inner.error)
    return unpacked


def _unpack_layer(name: str, body: bytes, limit: int) -> Unpacked:
    output = bytearray()
    try:
        for piece in _DECODERS[name](body):
            output += memoryview(piece)[: limit + 1 - len(output)]
            if len(output) > limit:
                del output[limit:]
                return Unpacked(bytes(output), truncated=True)
    except (zlib.error, brotli.error, zstandard.ZstdError) as error:
        return Unpacked(bytes(output), error=f"damaged {name} data: {error}")
    return Unpacked(bytes(output))


def _inflate(body: bytes, window_bits: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window_bits)
    for start in range(0, len(body), _STEP):
        waiting = body[start : start + _STEP]
        while waiting:
            if inflater.eof:
                if not waiting.startswith(b"\x1f"):
                    return
                inflater = zlib.decompressobj(window_bits)  # gzip members may follow each other
            yield inflater.decompress(waiting, _STEP)
            waiting = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()


def _gzip(body: bytes) -> Iterator[bytes]:
    return _inflate(body, zlib.MAX_WBITS | 16)


def _deflate(body: bytes) -> Iterator[bytes]:
    """Servers send it with and without zlib's header."""
    has_header = body[:1] and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _inflate(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


def _brotli(body: bytes) -> Iterator[bytes]:
    decoder = brotli.Decompressor()
    if _BROTLI_CAN_CAP:
        while piece := decoder.process(body, output_buffer_limit=_STEP):
            yield piece
            body = b""
        return
    for start in range(0, len(body), _BROTLI_SIP):
        yield decoder.process(body[start : start + _BROTLI_SIP])
    while not decoder.is_finished() and (piece := decoder.process(b"")):
        yield piece


def _zstd(body: bytes) -> Iterator[bytes]:
    decoder = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW)
    reader = decoder.stream_reader(io.BytesIO(body), read_across_frames=True)
    while piece := reader.read(4 * _STEP):
        yield piece


_DECODERS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
