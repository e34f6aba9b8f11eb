"""Keeps a detached `driftline send` running while this machine records for a team's evaluator."""

import fcntl
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from driftline.config import Config

SENDER_LOCK = "sender.lock"
RECORDERS_LOCK = "recorders.lock"  # shared by the processes that may still append to the spool
LOG_FILE = "send.log"


def start_sender(config: "Config", config_file: Path | None) -> None:
    """Returns at once and never raises. The sender stays until this process has ended and all is sent."""
    if not config.api.url:
        return
    with suppress(OSError, subprocess.SubprocessError):
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        fcntl.flock(_open(config.data / RECORDERS_LOCK), fcntl.LOCK_SH)  # left open until this process ends
        if not is_locked(config.data / SENDER_LOCK):
            _detach(config.data, config_file)


def lock(file: Path) -> int | None:
    """A descriptor to close, or None while another process has the lock."""
    descriptor = _open(file)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def is_locked(file: Path) -> bool:
    if (descriptor := lock(file)) is not None:
        os.close(descriptor)
    return descriptor is None


def _open(file: Path) -> int:
    return os.open(file, os.O_RDWR | os.O_CREAT, 0o600)


def _detach(data: Path, config_file: Path | None) -> None:
    """Through a shell that exits, so that the program which `run` becomes has no child it does not know."""
    command = [sys.executable, "-P", "-m", "driftline", "send", "--detached", f"--data={data}"]
    if config_file:
        command.append(f"--config={config_file.absolute()}")
    with (data / LOG_FILE).open("wb") as log:
        subprocess.run(
            ["/bin/sh", "-c", '"$@" &', "sh", *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            timeout=5,
        )
