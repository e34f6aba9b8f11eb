"""Runs the queries that add figures up, and files their sums by group, figure and part."""

from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields
from typing import Any

from driftline_evaluator.metrics.figures import FIGURES
from driftline_evaluator.metrics.grouping import Group, Grouping
from driftline_evaluator.stats.sums import Sums
from driftline_sql.store import Row, Store

# Enough tasks to measure how alike a session's are: this many in all, but no fewer than the least per group.
_MEASURED_TASKS = 10_000
_LEAST_MEASURED_TASKS = 200
# A server refuses a longer array parameter.
_MOST_THINNED_GROUPS = 4000
_SUM_FIELDS = [each.name for each in fields(Sums)]


@dataclass(slots=True)
class Parts:
    """One figure's sums in one group, by part and detail."""

    sums: defaultdict[str, dict[str, Sums]] = field(default_factory=lambda: defaultdict(dict))

    def whole(self, part: str) -> Sums:
        details = list(self.sums[part].values())
        return sum(details[1:], details[0]) if details else Sums()

    def counts(self, part: str) -> dict[str, int]:
        return {detail: int(sums.n) for detail, sums in self.sums[part].items()}


@dataclass(slots=True)
class Tally:
    tasks: int = 0  # roughly
    apps: list[str] = field(default_factory=list)
    figures: defaultdict[str, Parts] = field(default_factory=lambda: defaultdict(Parts))


def tally(store: Store, grouping: Grouping, names: Collection[str]) -> defaultdict[Group, Tally]:
    """Only groups with traffic are present."""
    tallies: defaultdict[Group, Tally] = defaultdict(Tally)
    sizes = store.rows("metrics/group_sizes", **grouping.parameters())
    for row in sizes:
        tallies[_group(row)] = Tally(row["tasks"], sorted(row["apps"]))

    figures = [*names, "rework_so_far"] if "rework_rate" in names else list(names)
    parameters = {**grouping.parameters(), **_thinning(sizes), "figures": figures}
    queries = _queries(names) if sizes else _queries(names) & {"calls"}
    with ThreadPoolExecutor() as pool:
        running = {query: pool.submit(store.rows, f"metrics/{query}", **parameters) for query in queries}
    for query, answer in running.items():
        for row in answer.result():
            parts = tallies[_group(row)].figures[row["figure"]]
            if query == "calls":
                _file_calls(parts, row)
            else:
                parts.sums[row["part"]][row["detail"]] = Sums(*(row[name] for name in _SUM_FIELDS))
    return tallies


def _queries(names: Collection[str]) -> set[str]:
    queries: set[str] = {FIGURES[name].query for name in names if FIGURES[name].query != "derived"}
    return queries | {"counted"} if "calls" in queries else queries


def _file_calls(parts: Parts, row: Row) -> None:
    parts.sums["own"][""] = Sums.unweighted(row["n"], row["total"], row["squares"])
    parts.sums["unknown"][""] = Sums(n=row["applies"] - row["n"])


def _thinning(sizes: list[Row]) -> dict[str, Any]:
    """The parameters of metrics/measured_session. `transform` needs at least one key."""
    enough = max(_MEASURED_TASKS // max(len(sizes), 1), _LEAST_MEASURED_TASKS)
    largest = sorted(sizes, key=lambda row: -row["tasks"])[:_MOST_THINNED_GROUPS]
    strides = {row["key"]: row["tasks"] // enough for row in largest if row["tasks"] >= 2 * enough} or {0: 1}
    return {"keys": list(strides), "strides": list(strides.values())}


def _group(row: Row) -> Group:
    return Group(row["slice"], row["period"])
