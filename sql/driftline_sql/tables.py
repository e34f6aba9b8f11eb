"""Whole tables, read page by page in the order of their keys."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from driftline_sql.cluster import LOCAL
from driftline_sql.store import Row, Store

PAGE_BYTES = 8 * 2**20
PAGE_ROWS = 20_000

Key = list[str]
"""The values of a sorting key, as text."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]  # types by name
    key: list[str]


@dataclass(frozen=True)
class Page:
    lines: bytes  # a JSON object a row
    next: Key | None


def list_tables(store: Store) -> dict[str, Table]:
    """Those that hold rows of their own, so no views."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for row in store.rows("operations/columns"):
        columns[row["table"]][row["name"]] = row["type"]
    keys = {
        row["name"].removesuffix(LOCAL): row["sorting_key"] for row in store.rows("operations/sorting_keys")
    }
    return {name: Table(name, columns[name], keys[name].split(", ")) for name in columns if name in keys}


def read_page(store: Store, table: Table, after: Key | None) -> Page:
    """The keys and sizes are read first, so that a page of large rows is a short one."""
    order = ", ".join(table.key)
    beyond, parameters = _beyond(table, after, "after") if after else ("true", {})
    size = f"byteSize({', '.join(f'`{name}`' for name in table.columns)})"
    rows = store.select(
        f"SELECT [{', '.join(f'toString({name})' for name in table.key)}] AS page_key, {size} AS page_bytes"
        f" FROM {table.name} FINAL WHERE {beyond} ORDER BY {order} LIMIT {PAGE_ROWS}",
        parameters,
    )
    if not rows:
        return Page(b"", None)
    last = _last_that_fits(rows)
    too_far, end = _beyond(table, last["page_key"], "last")
    lines = store.select_lines(
        f"SELECT * FROM {table.name} FINAL WHERE ({beyond}) AND NOT ({too_far})"
        " SETTINGS output_format_json_quote_denormals = 1",
        parameters | end,
    )
    is_final = last is rows[-1] and len(rows) < PAGE_ROWS
    return Page(lines, None if is_final else last["page_key"])


def _last_that_fits(rows: list[Row]) -> Row:
    total = 0
    for row in rows:
        total += row["page_bytes"]
        if total >= PAGE_BYTES:
            return row
    return rows[-1]


def _beyond(table: Table, key: Key, prefix: str) -> tuple[str, dict[str, Any]]:
    """Column by column, since a comparison of tuples cannot use the index."""
    condition = "false"
    for place, name in reversed(list(enumerate(table.key))):
        value = f"CAST({{{prefix}{place}:String}} AS {table.columns[name]})"
        condition = f"{name} > {value} OR {name} = {value} AND ({condition})"
    return condition, {f"{prefix}{place}": value for place, value in enumerate(key)}
