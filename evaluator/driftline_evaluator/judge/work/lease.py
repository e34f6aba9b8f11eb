"""One process judges at a time, so that no task is paid for twice and the budget is exact.

The lease is in the store, because commands that have no evaluator hold the store only in turns.
"""

import os
import socket
import time
import uuid

from driftline_sql.store import Store
from driftline_sql.work import read_state, write_state

SECONDS = 180
_NAME = "judge/lease"


def new_holder() -> str:
    return f"{socket.gethostname()} {os.getpid()} {uuid.uuid4().hex}"


def held_by_another(store: Store, holder: str) -> bool:
    lease = read_state(store, _NAME)
    if not lease or lease["holder"] == holder or lease["until"] < time.time():
        return False
    return not _has_died(lease["holder"])


def hold(store: Store, holder: str) -> None:
    write_state(store, _NAME, {"holder": holder, "until": time.time() + SECONDS})


def release(store: Store, holder: str) -> None:
    if not held_by_another(store, holder):
        write_state(store, _NAME, None)


def _has_died(holder: str) -> bool:
    """Known only of a process on this host."""
    host, _, rest = holder.partition(" ")
    if host != socket.gethostname():
        return False
    try:
        os.getpgid(int(rest.partition(" ")[0]))
    except ProcessLookupError:
        return True
    except (PermissionError, ValueError, OverflowError):
        pass
    return False
