"""Runs the stages in turn: take in the spool, link the calls, cut the changed sessions into tasks."""

import math
import threading
import time

from driftline_evaluator.context import Context
from driftline_evaluator.ingest.drain import Drain
from driftline_evaluator.pipeline.deriving import Deriver
from driftline_evaluator.records.writer import RecordWriter
from driftline_evaluator.sessions.events import match_waiting_events
from driftline_evaluator.sessions.linker import link_new_calls
from driftline_evaluator.sessions.queue import SESSIONS_TO_CUT
from driftline_sql.store import next_version
from driftline_sql.work import finish_work, pending_work

_SESSIONS_PER_BATCH = 250
_DRAIN_SECONDS = 1.0
_REMEMBERED = 500_000


class Pipeline:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._drain = context.shared(Drain)
        self._writer = context.shared(RecordWriter)
        self._deriver = context.shared(Deriver)
        self._derived_at: dict[str, int] = {}
        self.lock = threading.RLock()

    def take_in(self, seconds: float = _DRAIN_SECONDS) -> bool:
        """Store what the spool holds by now. False when `seconds` were not enough."""
        started = time.time()
        with self.lock:
            while self._drain.run() and self._drain.reached < started:
                if time.time() > started + seconds:
                    return False
        return True

    def advance(self) -> bool:
        """Link one batch of calls and cut one batch of sessions. False when neither had work."""
        with self.lock:
            linked = link_new_calls(self._context.store)
            if linked:
                match_waiting_events(self._context.store)
            return self._cut_batch() or linked

    def catch_up(self) -> None:
        """Bring tasks up to date with all that had been captured when this was called."""
        store = self._context.store
        with self.lock:
            self.take_in(math.inf)
            linked = False
            while link_new_calls(store):
                linked = True
            if linked:
                match_waiting_events(store)
            while not self._context.stopping.is_set() and self._cut_batch():
                pass

    def _cut_batch(self) -> bool:
        store = self._context.store
        with self._writer.settled():
            work, now = pending_work(store, SESSIONS_TO_CUT), next_version()
        done, session_ids = [], dict[str, None]()
        for work_id, listed in work.items():
            # A work item's id is the time of its announcement: a session cut since then has its news.
            session_ids.update((each, None) for each in listed if self._derived_at.get(each, 0) < work_id)
            done.append(work_id)
            if len(session_ids) >= _SESSIONS_PER_BATCH:
                break
        if session_ids:
            self._deriver.derive(list(session_ids))
        finish_work(store, SESSIONS_TO_CUT, done)
        if len(self._derived_at) > _REMEMBERED:
            self._derived_at.clear()
        self._derived_at.update(dict.fromkeys(session_ids, now))
        return bool(work)
