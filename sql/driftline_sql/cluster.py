"""Statements are written for one node. This gives their form on a cluster.

There, each table is a Distributed one of the same name over replicated tables named NAME_local.
"""

import re
from dataclasses import dataclass

from driftline_sql.errors import StoreError

LOCAL = "_local"

SESSION_SETTINGS = {
    # A subquery or a join is answered once for all shards, since its rows may be on any of them.
    "distributed_product_mode": "global",
    "prefer_global_in_and_join": 1,
    # Otherwise each shard would keep what it selected, whatever the sharding key says.
    "parallel_distributed_insert_select": 0,
    # A row is on its shard when the insert returns, and is read back from the replica that took it.
    "distributed_foreground_insert": 1,
    "load_balancing": "in_order",
    "prefer_localhost_replica": 0,
    "use_hedged_requests": 0,
    # A deletion looks its keys up in a table, which does not change meanwhile.
    "allow_nondeterministic_mutations": 1,
    "distributed_ddl_task_timeout": 3600,
}

_CREATE = re.compile(r"CREATE TABLE IF NOT EXISTS (\w+)")
_ENGINE = re.compile(r"^ENGINE = (\w*MergeTree)(?:\((.*)\))?$", re.MULTILINE)
_CHANGE = re.compile(r"(ALTER TABLE|DELETE FROM|OPTIMIZE TABLE|TRUNCATE TABLE) (\w+)\s*")
_SYSTEM = re.compile(r"(SYSTEM START CLEANUP|SYSTEM SYNC REPLICA) (\w+)")
_COLUMN_CHANGE = re.compile(r"(ADD|DROP|MODIFY|RENAME) COLUMN")
_SAME_EVERYWHERE = ("INSERT", "SELECT", "WITH")


@dataclass(frozen=True)
class Cluster:
    name: str
    database: str

    def render(self, statement: str, shard_by: str = "") -> list[str]:
        on_cluster = f"ON CLUSTER '{self.name}'"
        if found := _CREATE.match(statement):
            return self._create(found[1], statement[found.end() :], shard_by)
        if found := _CHANGE.match(statement):
            verb, table, rest = found[1], found[2], statement[found.end() :]
            tables = [table + LOCAL, table] if _COLUMN_CHANGE.match(rest) else [table + LOCAL]
            return [f"{verb} {self.database}.{each} {on_cluster} {rest}" for each in tables]
        if found := _SYSTEM.match(statement):
            return [f"{found[1]} {on_cluster} {self.database}.{found[2]}{LOCAL}"]
        if statement.startswith("CREATE DATABASE"):
            return [f"{statement} {on_cluster}"]
        if statement.startswith(_SAME_EVERYWHERE):
            return [statement]
        raise StoreError(f"this statement has no form for a cluster: {statement[:60]}")

    def _create(self, table: str, definition: str, shard_by: str) -> list[str]:
        engine = _ENGINE.search(definition)
        if not engine or not shard_by:
            raise StoreError(f"table {table} needs a MergeTree engine and a `-- shard by:` comment")
        path = f"'/clickhouse/tables/{{shard}}/{self.database}/{table}'"
        arguments = ", ".join(filter(None, [path, "'{replica}'", engine[2]]))
        replicated = definition.replace(engine[0], f"ENGINE = Replicated{engine[1]}({arguments})")
        # The engine would skip a block that it has seen before, even if its rows were deleted since.
        joint = ", " if "\nSETTINGS " in replicated else "\nSETTINGS "
        create, local = f"CREATE TABLE IF NOT EXISTS {self.database}.", table + LOCAL
        return [
            f"{create}{local} ON CLUSTER '{self.name}'{replicated}{joint}replicated_deduplication_window = 0",
            f"{create}{table} ON CLUSTER '{self.name}' AS {self.database}.{local}\n"
            f"ENGINE = Distributed('{self.name}', '{self.database}', '{local}', cityHash64({shard_by}))",
        ]
