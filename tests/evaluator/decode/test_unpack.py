import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest
import zstandard

from driftline_evaluator.decode.turns import reply_text
from driftline_evaluator.decode.unpack import unpack
from tests.support.wire import CHAT, QUESTION, START, as_bytes, chat_answer, chat_chunk, decode, sse

PACKERS = [
    ("gzip", lambda data: gzip.compress(data, 1)),
    ("gzip", lambda data: gzip.compress(data[:9], 1) + gzip.compress(data[9:], 1)),
    ("deflate", lambda data: zlib.compress(data, 1)),
    ("deflate", lambda data: zlib.compress(data, 1, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=3)),
    ("zstd", zstandard.compress),
    ("gzip, ZSTD", lambda data: zstandard.compress(gzip.compress(data, 1))),
]


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
def test_both_directions_are_unpacked(encoding, pack):
    headers, text = {"content-encoding": encoding}, "你好" * 100_000
    request, response = pack(as_bytes(QUESTION)), pack(as_bytes(chat_answer(text)))
    call = decode(CHAT, request, response, headers=headers, response_headers=headers)
    assert (call.messages[0].text, reply_text(call.reply), call.facts.decode_error) == ("Hello", text, "")


@pytest.mark.parametrize(("encoding", "pack"), PACKERS[2:6])
def test_a_bomb_is_cut_at_the_limit_in_bounded_memory(encoding, pack):
    bomb = pack(bytes(128 << 20))
    tracemalloc.start()
    unpacked = unpack(bomb, encoding, limit=1 << 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(unpacked.data), unpacked.truncated) == (1 << 20, True)
    assert peak < 100 << 20


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
def test_a_body_cut_short_gives_its_start(encoding, pack):
    data = random.Random(1).randbytes(400_000).hex().encode()
    packed = pack(data)
    start = unpack(packed[: len(packed) * 3 // 4], encoding).data
    assert len(start) > 100_000 and data.startswith(start)


@pytest.mark.parametrize(
    ("encoding", "cause"), [("gzip", "damaged gzip"), ("br", "damaged br"), ("lz4", "unknown")]
)
def test_a_body_that_cannot_be_unpacked_is_flagged(encoding, cause):
    call = decode(CHAT, QUESTION, b"\xff\xfe not packed", response_headers={"content-encoding": encoding})
    assert call.facts.decode_error.startswith(cause)
    assert "Hello" in call.raw["request"]


def test_first_token_of_a_packed_stream():
    packer, body, arrivals = zlib.compressobj(wbits=31), b"", []
    for second, event in enumerate([chat_chunk(role="assistant"), chat_chunk(content="Hi"), "[DONE]"], 1):
        body += packer.compress(sse(event)) + packer.flush(zlib.Z_SYNC_FLUSH)
        arrivals.append((len(body), START + second))
    call = decode(CHAT, QUESTION, body, response_headers={"content-encoding": "gzip"}, arrivals=arrivals)
    assert call.facts.first_token_ms == 2000
