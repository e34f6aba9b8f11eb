"""Reads a spool. The files are the only state: what has not been erased comes again."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from driftline_proxy.capture import Captured, ChannelEnd, Ending, Frame
from driftline_proxy.spool.assembly import Assembled, Assembler, Span
from driftline_proxy.spool.counts import add_counts
from driftline_proxy.spool.format import MIB, list_segments, writer_start
from driftline_proxy.spool.segment import Segment
from driftline_proxy.spool.status import SpoolStatus, spool_status

BATCH_BYTES = 32 * MIB


class _Source:
    """One writer's segments."""

    def __init__(self, folder: Path, writer_id: str) -> None:
        self.assembler = Assembler(writer_id)
        self.segments: list[Segment] = []
        self.dead = False
        self._folder = folder
        self._newest = ""

    def notice(self, names: list[str]) -> None:
        for name in names:
            if name > self._newest:
                self.segments.append(Segment(self._folder, name))
                self._newest, self.dead = name, False

    def seems_dead(self) -> bool:
        return not self.dead and bool(self.segments) and not self.segments[-1].is_locked()

    def fill(self) -> bool:
        """Read until an item is ready; False when there is none."""
        while not self.assembler.ready and self._read_on():
            pass
        return bool(self.assembler.ready)

    def _read_on(self) -> bool:
        segment = next((segment for segment in self.segments if not segment.finished), None)
        if segment is None:
            return False
        sealed = segment.name != self._newest or self.dead
        records = segment.read(sealed)
        self.assembler.take(segment, records)
        if segment.finished and segment.name == self._newest:
            self.assembler.writer_died()
        return bool(records) or sealed


class SpoolReader:
    """One process at a time may poll a folder. Only `status` may be called from another thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sources: dict[str, _Source] = {}
        self._polled: list[Assembled] = []  # since the last commit, or held by it
        self._uncommitted = False
        self._settled: dict[str, int] = {}

    def poll(self, max_items: int = 1000) -> list[Captured]:
        """What has finished since the last poll, oldest first across writers, up to about BATCH_BYTES."""
        self._look_around()
        # Keyed by each writer's start at first, so that a backlog's later files stay unread.
        queue: list[tuple[float, str]] = sorted((writer_start(each), each) for each in self._sources)
        batch: list[Captured] = []
        size = 0
        while queue and len(batch) < max_items and size < BATCH_BYTES:
            due, writer_id = heapq.heappop(queue)
            source = self._sources[writer_id]
            if not source.fill():
                continue
            ready = source.assembler.ready
            if not queue or ready[0].time <= due:
                size += ready[0].size
                batch.append(self._hand_out(ready.popleft()))
            heapq.heappush(queue, (ready[0].time if ready else due, writer_id))
        if not self._uncommitted:
            self._erase([])
        return batch

    def commit(self, hold: Iterable[str] = ()) -> None:
        """Everything polled is stored, so erase it, apart from the frames and exchanges named in `hold`.

        Those come again after a restart or a rewind, until a commit no longer names them.
        """
        held_ids = set(hold)
        held: list[Assembled] = []
        spans: list[Span] = []
        for each in self._polled:
            frames = each.channel.frames_on_disk if each.channel else {}
            # A channel's opening goes with its end, and a held frame needs that opening.
            if frames if isinstance(each.item, ChannelEnd) else each.id in held_ids:
                held.append(each)
                continue
            if isinstance(each.item, Frame):
                frames.pop(each.id, None)
            spans += each.spans
        self._polled, self._uncommitted = held, False
        try:
            self._erase(spans)
        except OSError:
            self.rewind()
            raise

    def rewind(self) -> None:
        """Start again as after a restart: everything uncommitted or held comes again."""
        self._sources, self._polled, self._uncommitted = {}, [], False

    def status(self) -> SpoolStatus:
        return spool_status(self._folder, self._settled)

    def _look_around(self) -> None:
        self._notice_files()
        if unlocked := [source for source in self._sources.values() if source.seems_dead()]:
            for source in unlocked:
                source.dead = True
            # A lock is also free when its writer has just moved on, and then a newer file revives it.
            self._notice_files()

    def _notice_files(self) -> None:
        for writer_id, names in list_segments(self._folder).items():
            if writer_id not in self._sources:
                self._sources[writer_id] = _Source(self._folder, writer_id)
            self._sources[writer_id].notice(names)

    def _hand_out(self, assembled: Assembled) -> Captured:
        item, channel = assembled.item, assembled.channel
        if channel and isinstance(item, ChannelEnd) and item.ending is Ending.WRITER_DIED:
            # Erased frames must not count, or a replay would give another time.
            item.time = max(channel.frames_on_disk.values(), default=item.channel.time)
        self._polled.append(assembled)
        self._uncommitted = True
        return item

    def _erase(self, spans: list[Span]) -> None:
        corrupt = 0
        for source in self._sources.values():
            spans += source.assembler.leftovers
            corrupt += source.assembler.corrupt
            source.assembler.leftovers, source.assembler.corrupt = [], 0
        by_segment: dict[Segment, list[tuple[int, int]]] = defaultdict(list)
        for segment, start, end in spans:
            by_segment[segment].append((start, end))
        for segment in sorted(by_segment, key=lambda segment: segment.name):
            segment.erase(by_segment[segment])
        if corrupt:
            with suppress(OSError):
                add_counts(self._folder, {"corrupt": corrupt})
        self._remove_spent_files()

    def _remove_spent_files(self) -> None:
        settled: dict[str, int] = {}
        for writer_id, source in list(self._sources.items()):
            kept = []
            for segment in source.segments:
                if segment.finished and not segment.unerased:
                    segment.delete()
                else:
                    kept.append(segment)
                    settled[segment.name] = segment.offset
            source.segments = kept
            for segment in kept[:-1]:
                if segment.finished:
                    segment.release_space()
            if source.assembler.ready:
                segment, start, _ = source.assembler.ready[0].spans[-1]
                settled[segment.name] = start
            elif not kept:
                del self._sources[writer_id]
        self._settled = settled
