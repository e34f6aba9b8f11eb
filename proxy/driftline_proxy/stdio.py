"""Runs a stdio MCP server, passing its bytes, signals and exit status through and recording each line."""

import ctypes
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

from driftline_proxy.capture import Ending, Headers, Transport
from driftline_proxy.framing import LineFramer
from driftline_proxy.spool.recording import Recording
from driftline_proxy.spool.writer import SpoolWriter

_FORWARDED = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
_READ_BYTES = 256 * 1024
_PR_SET_PDEATHSIG = 1


class StdioServer:
    """Starts the server at once, so that it boots while the caller reads its config. Raises OSError."""

    def __init__(self, command: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            close_fds=False,
            preexec_fn=_die_with_parent,
        )
        self._client_left = False
        self._lock = threading.Lock()
        for number in _FORWARDED:
            signal.signal(number, self._forward)

    def relay(self, name: str, headers: Headers, spool: Path, body_limit: int, spool_cap: int) -> NoReturn:
        """Ends this process as the server ended. The command is not recorded: it often holds a key."""
        # The threads inherit the block, so that a signal always wakes the main one.
        signal.pthread_sigmask(signal.SIG_BLOCK, _FORWARDED)
        writer = SpoolWriter(spool, spool_cap).start()
        recording = Recording(writer, body_limit, name, "STDIO", f"stdio:{name}", headers)
        recording.become_channel(Transport.STDIO)
        recording.flush()
        exited, announce_exit = os.pipe()
        requests, replies = LineFramer(recording, True, body_limit), LineFramer(recording, False, body_limit)
        server_input, server_output = self._process.stdin, self._process.stdout
        assert server_input and server_output
        _start(lambda: self._pass_requests(server_input, requests))
        output = _start(lambda: self._pass_replies(server_output, replies, exited))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _FORWARDED)
        status = self._process.wait()
        for number in _FORWARDED:
            signal.signal(number, signal.SIG_DFL)
        os.close(announce_exit)
        output.join()
        with self._lock:
            failed = Ending.CLIENT_LEFT if self._client_left else Ending.UPSTREAM_BROKE
            recording.end(Ending.COMPLETE if status == 0 else failed)
        writer.close()
        _exit_as(status)

    def _forward(self, number: int, _: object) -> None:
        self._client_left |= number not in (signal.SIGUSR1, signal.SIGUSR2)
        self._process.send_signal(number)

    def _pass_requests(self, server_input: IO[bytes], framer: LineFramer) -> None:
        with suppress(OSError), server_input:
            while chunk := _read(0):
                with self._lock:
                    framer.feed(chunk)
                _write(server_input.fileno(), chunk)
            self._client_left = True
            with self._lock:
                framer.close()

    def _pass_replies(self, server_output: IO[bytes], framer: LineFramer, exited: int) -> None:
        """Stops once the server has exited and the pipe is empty, even if a child of it keeps the pipe."""
        source = server_output.fileno()
        with suppress(OSError), server_output:
            while source in select.select([source, exited], [], [])[0] and (chunk := _read(source)):
                with self._lock:
                    framer.feed(chunk)
                _write(1, chunk)
        with self._lock:
            framer.close()
        if self._process.returncode is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the client sees the end of the output


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _read(descriptor: int) -> bytes:
    """The client may have made its pipes non-blocking."""
    while True:
        try:
            return os.read(descriptor, _READ_BYTES)
        except BlockingIOError:
            select.select([descriptor], [], [])


def _write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def _die_with_parent() -> None:
    """SIGKILL cannot be forwarded, but Linux can be asked to pass it on."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def _exit_as(status: int) -> NoReturn:
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status if status >= 0 else 128 - status)
