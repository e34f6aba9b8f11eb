"""Running totals that every writer and the reader of a spool add to."""

import fcntl
import os
from collections.abc import Mapping
from pathlib import Path

import orjson

_FILE = "counts.v1.json"
_SIZE = 1024  # padded and rewritten in place, so that counting needs no free space


def add_counts(folder: Path, counts: Mapping[str, int]) -> None:
    """Raises OSError."""
    descriptor = os.open(folder / _FILE, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        totals = _parse(os.pread(descriptor, _SIZE, 0))
        for name, count in counts.items():
            totals[name] = totals.get(name, 0) + count
        os.pwrite(descriptor, orjson.dumps(totals).ljust(_SIZE), 0)
    finally:
        os.close(descriptor)


def read_counts(folder: Path) -> dict[str, int]:
    try:
        with open(folder / _FILE, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return _parse(file.read(_SIZE))
    except OSError:
        return {}


def _parse(content: bytes) -> dict[str, int]:
    try:
        return {name: int(count) for name, count in orjson.loads(content).items()}
    except (ValueError, TypeError, AttributeError):
        return {}
