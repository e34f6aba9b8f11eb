"""Runs the parts as processes of their own, restarts one that dies, and stops them in order."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import typer

from driftline.output import Exit

log = logging.getLogger(__name__)

LIFELINE = "DRIFTLINE_SUPERVISOR_FD"
_TICK_SECONDS = 0.1
_STOP_SECONDS = 30
_STEADY_SECONDS = 30
_LONGEST_PAUSE = 10.0


@dataclass
class Part:
    """`arguments` follow `driftline`, and start with the part's name."""

    arguments: Sequence[str]
    is_ready: Callable[[], bool]
    process: subprocess.Popen[bytes] | None = None
    started: float = 0.0
    pause: float = 0.0
    restart_at: float = 0.0
    was_ready: bool = False


def supervise(parts: Sequence[Part], on_ready: Callable[[], None]) -> None:
    """Until SIGINT, SIGTERM or SIGHUP. Parts stop in the order given, so put the proxy first."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop.set())
    lifeline, held_open = os.pipe()
    announced = False
    try:
        while not stop.is_set():
            for part in parts:
                _tend(part, lifeline)
            if not announced and all(part.was_ready for part in parts):
                announced = True
                on_ready()
            time.sleep(_TICK_SECONDS)
    finally:
        for part in parts:
            _stop(part)
        os.close(held_open)
        os.close(lifeline)


def follow_supervisor() -> None:
    """In a part: stop when the supervisor is gone, even if it was killed outright."""

    def wait_for_end(lifeline: int) -> None:
        os.read(lifeline, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if descriptor := os.environ.pop(LIFELINE, ""):
        threading.Thread(target=wait_for_end, args=(int(descriptor),), daemon=True).start()


def _tend(part: Part, lifeline: int) -> None:
    now = time.monotonic()
    if part.process is None:
        if now >= part.restart_at:
            part.process, part.started = _start(part, lifeline), now
    elif (status := part.process.poll()) is None:
        part.was_ready = part.was_ready or part.is_ready()
    elif status == Exit.BAD_INPUT and not part.was_ready:
        raise typer.Exit(status)  # the part has named the cause
    else:
        part.pause = (
            0.0 if now - part.started > _STEADY_SECONDS else min(part.pause * 2 + 0.1, _LONGEST_PAUSE)
        )
        part.process, part.restart_at = None, now + part.pause
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        log.warning("the %s %s; starting it again", part.arguments[0], how)


def _start(part: Part, lifeline: int) -> subprocess.Popen[bytes]:
    # A group of its own keeps Ctrl-C from reaching every part at once. -P keeps the working folder's
    # files from being imported.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "driftline", *part.arguments],
        stdin=subprocess.DEVNULL,
        env={**os.environ, LIFELINE: str(lifeline)},
        pass_fds=[lifeline],
        process_group=0,
    )


def _stop(part: Part) -> None:
    if part.process is not None:
        part.process.terminate()
        try:
            part.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            part.process.kill()
            part.process.wait()
