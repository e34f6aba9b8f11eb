"""Keeps a call's list of message hashes short.

Each full run of 16 hashes is stored as a body of its own, and so are runs of runs. A later call of the same
conversation reuses them, so it adds only what is new, and it needs no look-up of its parent to do so.
"""

from collections.abc import Callable, Sequence

RUN_LENGTH = 16
RUN_PREFIX = "r"  # no hexadecimal digit, so a run's hash cannot be taken for a message's


def fold(hashes: Sequence[str], store_run: Callable[[Sequence[str]], str]) -> list[str]:
    whole = len(hashes) - len(hashes) % RUN_LENGTH
    if not whole:
        return list(hashes)
    runs = [store_run(hashes[start : start + RUN_LENGTH]) for start in range(0, whole, RUN_LENGTH)]
    return [*fold(runs, store_run), *hashes[whole:]]


def unfold(folded: Sequence[str], read_run: Callable[[str], Sequence[str]]) -> list[str]:
    hashes: list[str] = []
    for each in folded:
        if each.startswith(RUN_PREFIX):
            hashes += unfold(read_run(each), read_run)
        else:
            hashes.append(each)
    return hashes
