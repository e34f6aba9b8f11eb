"""One way of saying that the assistant fell short, and how sure a sign it is."""

from dataclasses import dataclass

from driftline_evaluator.model.tasks import InterventionKind


@dataclass(slots=True, frozen=True)
class Cue:
    """`patterns` are RE2, on normalised speech. A cue counts once, however many of them match."""

    kind: InterventionKind
    weight: float  # the chance that a turn with this cue alone is an intervention
    patterns: tuple[str, ...]
    as_answer: float | None = None  # its weight in reply to the assistant's question, where that is lower
    needs_claim: bool = (
        False  # as an answer, it keeps its weight if the assistant said that it had done the job
    )


def cue(
    kind: InterventionKind,
    weight: float,
    *patterns: str,
    as_answer: float | None = None,
    needs_claim: bool = False,
) -> Cue:
    return Cue(kind, weight, patterns, as_answer, needs_claim)
