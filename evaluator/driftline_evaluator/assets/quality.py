"""An asset's quality from 0 to 100: a weighted mean of the parts that are known."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Literal

from driftline_evaluator.stats.estimate import Estimate
from driftline_evaluator.stats.intervals import rate
from driftline_evaluator.stats.sums import Sums
from driftline_sql.store import Row

Kind = Literal["skill", "mcp_server", "mcp_tool", "tool", "knowledge_base"]
Source = Literal["counted", "words", "judge"]

COUNTED = (
    "success",
    "valid_arguments",
    "first_try",
    "result_echoed",
    "unaided",
    "hit_rate",
    "mrr",
    "ndcg",
    "faithfulness_screen",
)


@dataclass(frozen=True)
class PartRule:
    name: str  # one of COUNTED, or the judge's rubric
    weight: float  # 0: shown, but no part of the score
    source: Source
    meaning: str


_TOOL_RULES = (
    PartRule("success", 0.6, "counted", "calls that did not fail"),
    PartRule("valid_arguments", 0.15, "counted", "calls whose arguments fit the tool's own schema"),
    PartRule("first_try", 0.1, "counted", "calls that were not a retry after a failure"),
    PartRule("tool_result_use", 0.15, "judge", "sampled tasks in which the result was put to use"),
    # A tool that acts, rather than informs, has nothing to echo.
    PartRule("result_echoed", 0, "words", "results whose words come up in the next two replies"),
)
RULES: dict[Kind, tuple[PartRule, ...]] = {
    "skill": (
        PartRule("success", 0.15, "counted", "loads that did not fail"),
        PartRule("unaided", 0.3, "counted", "tasks with the Skill loaded that needed no intervention"),
        PartRule("skill_adherence", 0.35, "judge", "how closely sampled tasks kept to the Skill"),
        PartRule("skill_selection", 0.2, "judge", "sampled loads where the Skill fitted the task"),
        PartRule("skill_implicit_use", 0, "judge", "sampled implicit uses that the judge confirmed"),
    ),
    "mcp_server": _TOOL_RULES,
    "mcp_tool": _TOOL_RULES,
    "tool": _TOOL_RULES,
    "knowledge_base": (
        PartRule("hit_rate", 0.35, "words", "retrievals with a passage that supported the answer"),
        PartRule("mrr", 0.15, "words", "1 ÷ the rank of the first supporting passage; 0 without one"),
        PartRule("ndcg", 0.1, "words", "how near the passages' order was to the best, where there was a hit"),
        PartRule("retrieval_relevance", 0.15, "judge", "how relevant sampled retrievals were"),
        PartRule("faithfulness", 0.25, "judge", "claims of sampled answers that the context supports"),
        PartRule("faithfulness_screen", 0, "words", "the same on all answers, by the model-free screen"),
    ),
}


@dataclass
class Part:
    """From 0 to 1, and 1 is good."""

    name: str
    value: float | None
    low: float | None
    high: float | None
    n: int
    unknown: int
    weight: float
    source: Source
    meaning: str


def sums_of(row: Row) -> Sums:
    return Sums(**{field.name: row[field.name] for field in fields(Sums)})


def parts_of(kind: Kind, usage: Row, judged: dict[str, Row]) -> list[Part]:
    """From a row of assets/usage, and the asset's rows of assets/judged by rubric."""
    parts = []
    for rule in RULES[kind]:
        if rule.name in COUNTED:
            found = rate(_counted_sums(usage, COUNTED.index(rule.name)))
            unknown = _applies_to(rule.name, usage, found.n) - found.n
        elif row := judged.get(rule.name):
            found, unknown = rate(sums_of(row)), row["unknown"]
        else:
            found, unknown = Estimate(), 0
        figures = found.value, found.low, found.high, found.n, unknown
        parts.append(Part(rule.name, *figures, rule.weight, rule.source, rule.meaning))
    return parts


def score(parts: list[Part]) -> Estimate:
    known = [part for part in parts if part.weight and part.value is not None]
    whole = sum(part.weight for part in known)
    estimates = [Estimate(part.value, part.low, part.high, part.n) for part in known]
    scaled = [100 * part.weight / whole for part in known]
    return related_sum(zip(scaled, estimates, strict=True)).within(0, 100)


def related_sum(terms: Iterable[tuple[float, Estimate]]) -> Estimate:
    """Σ weight × estimate over the known terms.

    They come from the same tasks and err together, so the ends add up in full, not in squares.
    """
    value = low = high = 0.0
    n = 0
    for weight, term in terms:
        if weight and term.value is not None and term.low is not None and term.high is not None:
            ends = weight * term.low, weight * term.high
            value, low, high = value + weight * term.value, low + min(ends), high + max(ends)
            n = max(n, term.n)
    return Estimate.of(value, low, high, n) if n else Estimate()


def _counted_sums(usage: Row, index: int) -> Sums:
    """Every use has the weight 1."""
    usage = usage | {"n": usage["weight"], "weight_squares": usage["weight"]}
    return Sums(**{field.name: usage[field.name][index] for field in fields(Sums)})


def _applies_to(part: str, usage: Row, decided: int) -> int:
    if part in ("success", "valid_arguments", "hit_rate"):
        return int(usage["uses"])
    return usage["tasks"] - usage["implicit_tasks"] if part in ("unaided", "mrr") else decided
