"""Runs the numbered files under migrations/ that the store has not had yet."""

from datetime import UTC, datetime
from importlib.resources import files
from typing import TYPE_CHECKING

from driftline_sql.errors import StoreError
from driftline_sql.query_files import query_text, without_comments

if TYPE_CHECKING:
    from driftline_sql.store import Store


def migrations() -> dict[str, list[str]]:
    """Each migration's statements, by name, in order. Every statement can be run twice."""
    found = {}
    for file in sorted((files("driftline_sql") / "migrations").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".sql"):
            statements = without_comments(file.read_text(encoding="utf-8") + "\n").split(";\n")
            found[file.name.removesuffix(".sql")] = [each.rstrip(";") for each in statements if each.strip()]
    return found


def migrate(store: "Store") -> None:
    store.execute(query_text("schema/create_log"))
    applied = {row["name"] for row in store.rows("schema/applied")}
    known = migrations()
    if newer := sorted(applied - known.keys()):
        raise StoreError(
            f"the store was written by a newer Driftline (migration {newer[-1]}): upgrade this one"
        )
    for name, statements in known.items():
        if name not in applied:
            for statement in statements:
                store.execute(statement)
            store.insert("migrations", [{"name": name, "applied_at": datetime.now(UTC)}])
