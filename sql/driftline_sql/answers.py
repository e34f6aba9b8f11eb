"""Answers that are polled for again and again, kept until their table changes."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class KeptAnswers(Generic[T]):
    """Safe across threads: an answer read during a change goes into a dict that the change then drops."""

    def __init__(self) -> None:
        self._by_table: dict[str, dict[Hashable, T]] = defaultdict(dict)

    def get(self, table: str, key: Hashable, read: Callable[[], T]) -> T:
        kept = self._by_table[table]
        if key not in kept:
            kept[key] = read()
        return kept[key]

    def changed(self, table: str) -> None:
        self._by_table.pop(table, None)

    def all_changed(self) -> None:
        self._by_table.clear()
