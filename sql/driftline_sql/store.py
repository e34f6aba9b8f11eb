"""ClickHouse, embedded or on a server, behind named queries with bound parameters."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import clickhouse_connect
import orjson
from clickhouse_connect.driver.client import Client
from clickhouse_connect.driver.exceptions import ClickHouseError

from driftline_sql.errors import StoreError
from driftline_sql.migrate import migrate
from driftline_sql.query_files import query_text
from driftline_sql.settings import StoreSettings

Row = dict[str, Any]

_SESSION_SETTINGS = {
    "date_time_input_format": "best_effort",
    "date_time_output_format": "iso",
    "output_format_json_quote_64bit_integers": 0,
    "input_format_skip_unknown_fields": 0,
    "input_format_parallel_parsing": 0,
    "max_partitions_per_insert_block": 0,
    # A row never changes partition, so FINAL need not compare across them.
    "do_not_merge_across_partitions_select_final": 1,
}
# A server refuses a bound parameter over 128 KiB.
_KEYS_PER_QUERY = 2500
_version_lock = threading.Lock()
_last_version = 0


def next_version() -> int:
    """For a ReplacingMergeTree's version column: microseconds, never the same twice in a process."""
    global _last_version
    with _version_lock:
        _last_version = max(_last_version + 1, time.time_ns() // 1000)
        return _last_version


def as_stored(moment: datetime) -> datetime:
    """Time columns keep milliseconds."""
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


class Store:
    """Safe across threads, and blocking: keep it off an event loop. Times are aware datetimes."""

    def __init__(self, connect: Callable[[], Client]) -> None:
        self._connect = connect
        self._idle: list[Client] = []

    @classmethod
    def open(cls, settings: StoreSettings, folder: Path) -> Self:
        """Connect and migrate. A process can hold one embedded `folder` at a time."""

        def connect(database: str | None) -> Client:
            if settings.url:
                return clickhouse_connect.get_client(
                    dsn=settings.url,
                    username=settings.user,
                    password=settings.password.get_secret_value(),
                    database=database or "__default__",
                    settings=_SESSION_SETTINGS,
                    form_encode_query_params=True,
                    autogenerate_session_id=False,
                )
            return clickhouse_connect.get_client(
                interface="chdb", path=str(folder), database=database or "default", settings=_SESSION_SETTINGS
            )

        server, store = cls(lambda: connect(None)), cls(lambda: connect(settings.database))
        try:
            server.execute(f"CREATE DATABASE IF NOT EXISTS {settings.database}")
            migrate(store)
        except BaseException:
            store.close()
            raise
        finally:
            server.close()
        return store

    def rows(self, query: str, /, **parameters: Any) -> list[Row]:
        """Run queries/`query`.sql."""
        return self.select(query_text(query), parameters)

    def rows_for(self, query: str, keys: Iterable[Any], /, **parameters: Any) -> list[Row]:
        """Run a query that has an array parameter `keys`, for any number of keys."""
        listed = list(keys)
        return [
            row
            for start in range(0, len(listed), _KEYS_PER_QUERY)
            for row in self.rows(query, keys=listed[start : start + _KEYS_PER_QUERY], **parameters)
        ]

    def run(self, query: str, /, **parameters: Any) -> None:
        """Run queries/`query`.sql, a statement that returns no rows."""
        self.execute(query_text(query), parameters)

    def insert(self, table: str, rows: Sequence[Any]) -> None:
        """Rows are dicts or dataclasses. A missing field takes its default; an unknown one is an error."""
        if rows:
            block = b"\n".join([orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY) for row in rows])
            with self._client() as client:
                client.raw_insert(table, insert_block=block, fmt="JSONEachRow")

    def select(self, sql: str, parameters: Row | None = None) -> list[Row]:
        with self._client() as client:
            answer = client.raw_query(sql, parameters=parameters, fmt="JSONCompactEachRowWithNamesAndTypes")
        return _read_rows(answer)

    def execute(self, sql: str, parameters: Row | None = None) -> None:
        with self._client() as client:
            client.command(sql, parameters=parameters)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _client(self) -> Iterator[Client]:
        try:
            try:
                client = self._idle.pop()
            except IndexError:
                client = self._connect()
            try:
                yield client
            finally:
                self._idle.append(client)
        except ClickHouseError as error:
            raise StoreError(str(error)) from error


def _read_rows(answer: bytes) -> list[Row]:
    if not answer:
        return []
    # Cutting a string by bytes in SQL can leave half a character.
    names, types, *lines = [
        orjson.loads(line) for line in answer.decode(errors="replace").split("\n") if line
    ]
    rows = [dict(zip(names, line, strict=True)) for line in lines]
    for name, column_type in zip(names, types, strict=True):
        if "DateTime" in column_type and "Tuple" not in column_type:
            for row in rows:
                row[name] = _read_time(row[name])
    return rows


def _read_time(value: Any) -> Any:
    if isinstance(value, list):
        return [_read_time(each) for each in value]
    return None if value is None else datetime.fromisoformat(value)
