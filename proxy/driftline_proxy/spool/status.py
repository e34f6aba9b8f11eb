"""How far behind the reader is, and what the writers have counted."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from driftline_proxy.spool.counts import read_counts
from driftline_proxy.spool.format import Kind, disk_usage, list_segments
from driftline_proxy.spool.segment import Segment

_FINISHING = (Kind.END, Kind.FRAME, Kind.REPORT)


@dataclass(frozen=True, slots=True)
class SpoolStatus:
    """The counts are totals since the spool was made; writers save theirs about once a second."""

    waiting_bytes: int  # not yet stored; calls still under way count only behind a finished one
    lag_seconds: float  # the age of the oldest finished item that is not yet stored
    disk_bytes: int  # what counts against the cap
    dropped: int  # calls, frames and reports that the spool could not take
    corrupt: int  # stretches of a segment that could not be read
    requests: int
    client_left: int
    upstream_broke: int
    unreachable: int
    refused: int  # requests without the proxy's token, or without a route


def spool_status(folder: Path, settled: Mapping[str, int] | None = None) -> SpoolStatus:
    """Changes nothing, so any process may ask. `settled` has the offsets that a reader has got past."""
    now = oldest = time.time()
    waiting = 0
    for names in list_segments(folder).values():
        size, since = _backlog(folder, names, settled or {})
        waiting, oldest = waiting + size, min(oldest, since or now)
    counts = read_counts(folder)
    names = ["dropped", "corrupt", "requests", "client_left", "upstream_broke", "unreachable", "refused"]
    totals = {name: counts.get(name, 0) for name in names}
    return SpoolStatus(waiting, now - oldest, disk_usage(folder), **totals)


def _backlog(folder: Path, names: list[str], settled: Mapping[str, int]) -> tuple[int, float | None]:
    """One writer's waiting bytes, and the time of its first finished item."""
    before = 0
    for index, name in enumerate(names):
        segment = Segment(folder, name, settled.get(name, 0))
        while records := segment.read(sealed=False):
            for kind, _, moment, _, start, end in records:
                if kind in _FINISHING:
                    return before + _size(folder, names[index:]) - start, moment
                before += end - start
    return 0, None


def _size(folder: Path, names: list[str]) -> int:
    total = 0
    for name in names:
        with suppress(FileNotFoundError):
            total += os.stat(folder / name).st_size
    return total
