"""One segment file as the reader sees it: finds its records, and erases those that are stored."""

import ctypes
import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from driftline_proxy.spool.format import HEADER, MIB, SEAL, marker_of

DAMAGED = 0
"""The kind given to bytes that are no record."""

Found = tuple[int, int, float, bytes, int, int]
"""Kind, number, time, payload, start, end. A plain tuple, since there are several for each call."""

_READ_BYTES = 512 * 1024
_ZEROS = bytes(64 * 1024)
_PUNCH_HOLE = 0x03  # FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE


class Segment:
    def __init__(self, folder: Path, name: str, offset: int = 0) -> None:
        self.name = name
        self.offset = offset  # everything before it has been read
        self.unerased = 0  # how many of the records read are still needed
        self.finished = False  # read to its end, and its writer has left it
        self._path = os.path.join(folder, name)
        self._marker = marker_of(name)
        self._zeroed = 0

    def is_locked(self) -> bool:
        try:
            with open(self._path, "rb", buffering=0) as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except (FileNotFoundError, IsADirectoryError):
            pass
        return False

    def read(self, sealed: bool) -> list[Found]:
        """The next records; none at the end. Half a record is damage only if nothing more can come."""
        wanted = _READ_BYTES
        while True:
            data = self._read_bytes(wanted)
            at_end = len(data) < wanted
            found, used = self._scan(data, at_end, sealed)
            self.offset += used
            if found or at_end:
                self.unerased += len(found)
                self.finished = sealed and at_end
                return found
            wanted = _READ_BYTES if used else wanted * 4

    def erase(self, spans: list[tuple[int, int]]) -> None:
        """Front to back, so that a call's opening goes first and a crash leaves no half of a call."""
        if self.finished and self.unerased == len(spans):
            self.delete()
        else:
            with suppress(FileNotFoundError), open(self._path, "r+b", buffering=0) as file:
                for start, end in _joined(spans):
                    self._zeroed += end - start
                    for place in range(start, end, len(_ZEROS)):
                        os.pwrite(file.fileno(), _ZEROS[: end - place], place)
        self.unerased -= len(spans)

    def delete(self) -> None:
        with suppress(FileNotFoundError, IsADirectoryError):
            os.unlink(self._path)

    def release_space(self) -> None:
        """Give back the erased blocks of a file that a long call keeps alive."""
        if sys.platform != "linux" or self._zeroed < MIB:
            return
        self._zeroed = 0
        with suppress(OSError), open(self._path, "r+b", buffering=0) as file:
            blocks = enumerate(iter(lambda: file.read(len(_ZEROS)), b""))
            empty = [(n * len(_ZEROS), (n + 1) * len(_ZEROS)) for n, block in blocks if block == _ZEROS]
            for start, end in _joined(empty):
                place, length = ctypes.c_int64(start), ctypes.c_int64(end - start)
                ctypes.CDLL(None).fallocate(file.fileno(), _PUNCH_HOLE, place, length)

    def _read_bytes(self, wanted: int) -> bytes:
        try:
            waiting = os.stat(self._path).st_size - self.offset
            if waiting <= 0:
                return b""
            with open(self._path, "rb", buffering=0) as file:
                return os.pread(file.fileno(), min(wanted, waiting), self.offset)
        except (FileNotFoundError, IsADirectoryError):
            return b""

    def _scan(self, data: bytes, at_end: bool, sealed: bool) -> tuple[list[Found], int]:
        found: list[Found] = []
        view, base, place = memoryview(data), self.offset, 0
        while place < len(data):
            if record := self._record_at(view, place):
                found.append(record)
                place = record[5] - base
                continue
            unfinished = self._may_be_unfinished(data, place)
            if unfinished and not at_end:
                break
            resume = self._next_start(data, place, at_end, sealed)
            if resume == place or (unfinished and not sealed and not self._record_at(view, resume)):
                break
            if data.count(0, place, resume) < resume - place:
                found.append((DAMAGED, 0, 0.0, b"", base + place, base + resume))
            place = resume
        return found, place

    def _record_at(self, view: memoryview, place: int) -> Found | None:
        body = place + HEADER.size
        if body > len(view):
            return None
        marker, checksum, length, kind, number, moment = HEADER.unpack_from(view, place)
        end = body + length
        if marker != self._marker or end > len(view) or crc32(view[place + SEAL.size : end]) != checksum:
            return None
        return kind, number, moment, bytes(view[body:end]), self.offset + place, self.offset + end

    def _may_be_unfinished(self, data: bytes, place: int) -> bool:
        if not self._marker.startswith(data[place : place + len(self._marker)]):
            return False
        body = place + HEADER.size
        return body > len(data) or body + HEADER.unpack_from(data, place)[2] > len(data)

    def _next_start(self, data: bytes, place: int, at_end: bool, sealed: bool) -> int:
        """The next marker, or the first bytes of one at the end of the data."""
        start = data.find(self._marker, place + 1)
        if start >= 0:
            return start
        if not (at_end and sealed):
            for length in range(len(self._marker) - 1, 0, -1):
                if data.endswith(self._marker[:length], place):
                    return len(data) - length
        return len(data)


def _joined(spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    run_start = run_end = 0
    for start, end in sorted(spans):
        if start != run_end:
            if run_end:
                yield run_start, run_end
            run_start = start
        run_end = end
    if run_end:
        yield run_start, run_end
