"""JSON values stored once per app, masked, under the hash of their content."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import blake2b
from typing import Any

import orjson

from driftline_evaluator.ingest.masking import Masker
from driftline_evaluator.records.folding import RUN_PREFIX, fold, unfold
from driftline_sql.store import Row, Store

_REMEMBERED = 200_000


class BodyWriter:
    """Collects bodies until `flush`. It remembers what it wrote, so a resent history is not masked again."""

    def __init__(self, store: Store, masker: Masker) -> None:
        self._store = store
        self._masker = masker
        self._written: dict[tuple[str, date, str], str] = {}
        self._rows: list[Row] = []

    def add(self, value: Any, app: str, day: date) -> str:
        """The hash that the value is stored under; empty for None."""
        return "" if value is None else self._add(value, app, day)

    def add_all(self, values: Iterable[Any], app: str, day: date) -> list[str]:
        return [self._add(value, app, day) for value in values]

    def fold(self, hashes: Sequence[str], app: str, day: date) -> list[str]:
        return fold(hashes, lambda run: self._add_run(run, app, day))

    def flush(self) -> None:
        self._store.insert("bodies", self._rows)
        self._rows = []
        if len(self._written) > _REMEMBERED:
            self._written.clear()

    def reset(self) -> None:
        """Call after a failed write, or after bodies were deleted."""
        self._rows = []
        self._written.clear()

    def _add(self, value: Any, app: str, day: date) -> str:
        text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
        key = (app, day, _hash(text))
        if (stored := self._written.get(key)) is None:
            masked = orjson.dumps(self._masker.json(value, app), option=orjson.OPT_SORT_KEYS)
            stored = self._written[key] = key[2] if masked == text else _hash(masked)
            self._rows.append({"app": app, "hash": stored, "body": masked.decode(), "last_used": day})
        return stored

    def _add_run(self, run: Sequence[str], app: str, day: date) -> str:
        text = orjson.dumps(run)
        stored = RUN_PREFIX + _hash(text)[1:]
        if (app, day, stored) not in self._written:
            self._written[app, day, stored] = stored
            self._rows.append({"app": app, "hash": stored, "body": text.decode(), "last_used": day})
        return stored


class Bodies:
    """Bodies read in bulk. One that retention or `forget` has removed reads as None."""

    def __init__(self, store: Store, wanted: Iterable[tuple[str, Iterable[str]]]) -> None:
        """`wanted` pairs an app with hashes; runs bring their members along."""
        self._values: dict[str, dict[str, Any]] = defaultdict(dict)
        by_app: dict[str, set[str]] = defaultdict(set)
        for app, hashes in wanted:
            by_app[app].update(hashes)
        for app, hashes in by_app.items():
            self._load(store, app, hashes - {""})

    def get(self, app: str, body_hash: str) -> Any:
        return self._values[app].get(body_hash)

    def unfold(self, app: str, folded: Sequence[str]) -> list[str]:
        values = self._values[app]
        return unfold(folded, lambda run: values.get(run) or ())

    def _load(self, store: Store, app: str, hashes: set[str]) -> None:
        values = self._values[app]
        while runs := {each for each in hashes if each.startswith(RUN_PREFIX)} - values.keys():
            values.update(dict.fromkeys(runs))
            for row in store.rows_for("records/bodies", sorted(runs), app=app):
                values[row["hash"]] = orjson.loads(row["body"])
                hashes.update(values[row["hash"]])
        for row in store.rows_for("records/bodies", sorted(hashes - values.keys()), app=app):
            values[row["hash"]] = orjson.loads(row["body"])


def _hash(text: bytes) -> str:
    return blake2b(text, digest_size=16).hexdigest()
