"""Keeps worker processes running: replaces one that dies, and lets none outlive this process."""

import logging
import multiprocessing
import os
import resource
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

Work = Callable[[], None]

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_RESTART_SECONDS = 1.0  # the least time between two starts of one worker
_EXIT_SECONDS = 4.0
_WATCH_SECONDS = 0.1
_OPEN_FILES = (1_048_576, 65_536, 10_240)

log = logging.getLogger(__name__)


class Workers:
    def __init__(self, works: Sequence[Work]) -> None:
        self._works = works
        self._running: dict[int, BaseProcess] = {}
        self._started = [-_RESTART_SECONDS] * len(works)
        self._stopping = False
        self._lifeline, self._lifeline_end = os.pipe()
        self._woken, self._waker = socket.socketpair()
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno())
        for number in _STOP_SIGNALS:
            signal.signal(number, self._on_signal)

    def keep_running(self, wanted: Callable[[], bool] | None = None) -> None:
        """Until SIGTERM or SIGINT, or until `wanted` says no."""
        while not self._stopping and (wanted is None or wanted()):
            self._replace_dead()
            must_look = wanted is not None or len(self._running) < len(self._works)
            sentinels = [process.sentinel for process in self._running.values()]
            if self._woken in wait([self._woken, *sentinels], _WATCH_SECONDS if must_look else None):
                self._woken.recv(64)

    def stop(self, grace_seconds: float) -> None:
        for process in self._running.values():
            process.terminate()
        deadline = time.monotonic() + grace_seconds + _EXIT_SECONDS
        for process in self._running.values():
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()

    def _on_signal(self, *_: object) -> None:
        self._stopping = True

    def _replace_dead(self) -> None:
        for index, work in enumerate(self._works):
            if index in self._running and not self._running[index].is_alive():
                log.warning("a worker ended with status %s; replacing it", self._running.pop(index).exitcode)
            if index not in self._running and time.monotonic() - self._started[index] >= _RESTART_SECONDS:
                self._started[index] = time.monotonic()
                self._running[index] = self._start(work)

    def _start(self, work: Work) -> BaseProcess:
        process = multiprocessing.get_context("fork").Process(target=self._be_worker, args=(work,))
        # Blocked across the fork, or the child could swallow a signal with this process's handler.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        return process

    def _be_worker(self, work: Work) -> None:
        signal.set_wakeup_fd(-1)
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        os.close(self._lifeline_end)
        threading.Thread(target=self._die_with_parent, daemon=True).start()
        _allow_many_connections()
        work()

    def _die_with_parent(self) -> None:
        os.read(self._lifeline, 1)
        os._exit(1)


def _allow_many_connections() -> None:
    """Each open call takes two sockets, and the usual limit is 1,024 files or fewer."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _OPEN_FILES:
        with suppress(ValueError, OSError):
            allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
            return
