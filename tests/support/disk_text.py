"""Finds text in files, also inside ClickHouse's compressed blocks."""

import re
import struct
from pathlib import Path

import lz4.block
import zstandard

_BLOCK = struct.Struct("<16sBII")  # checksum, method, size with these 9 bytes, size unpacked
_PLAIN, _LZ4, _ZSTD, _SEVERAL = 0x02, 0x82, 0x90, 0x91
_DELTA = 0x92


def found_in(folders, pattern):
    """Each match anywhere under the folders, with the files that hold it."""
    found = {}
    for file in (each for folder in folders for each in Path(folder).rglob("*")):
        try:
            content = file.read_bytes()
        except (IsADirectoryError, FileNotFoundError):
            continue
        if file.suffix == ".bin":
            content = unpacked(content)
        for match in re.findall(pattern.encode(), content):
            found.setdefault(match.decode(), set()).add(file)
    return found


def unpacked(content):
    """Fails on a block that it cannot read, so that nothing is passed over."""
    pieces, place = [], 0
    while place < len(content):
        size = _BLOCK.unpack_from(content, place)[2]
        pieces.append(_unpack_block(content[place + 16 : place + 16 + size]))
        place += 16 + size
    return b"".join(pieces)


def _unpack_block(block):
    method, _, size = struct.unpack_from("<BII", block)
    body = block[9:]
    if method == _SEVERAL:
        assert body[1] == _DELTA, "only numbers and times go through several codecs"
        return b""
    if method == _ZSTD:
        return zstandard.decompress(body, size)
    if method == _LZ4:
        return lz4.block.decompress(body, size)
    assert method == _PLAIN, f"unknown codec {method:#x}"
    return body
