"""Compares each sentence of an answer with the context by words, numbers, names and negation.

It understands nothing, so it abstains where the counts do not speak clearly. Show its results as a screen.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Literal

import orjson

from driftline_evaluator.faithfulness.sentences import sentence_spans, states_something, without_citations
from driftline_evaluator.faithfulness.signals import Reading, read_claim
from driftline_evaluator.faithfulness.source import Source
from driftline_evaluator.faithfulness.terms import terms_of

Verdict = Literal["faithful", "unfaithful", "unknown"]
Weights = dict[str, dict[str, float]]
"""For each kind of claim, a logistic model's weight of each signal, and its `bias`."""

CONTEXT_LIMIT = 200_000
MOST_CLAIMS = 200
FAITHFUL_BELOW = 0.2
UNFAITHFUL_ABOVE = 0.75
_SUPPORTED_BELOW = 0.2
_UNSUPPORTED_ABOVE = 0.5
_CONFLICT_RISK = 0.8
_LONGEST_SENTENCE = 2000
_LONGEST_SPAN = 500


@dataclass(slots=True)
class Claim:
    text: str
    start: int
    end: int
    supported: bool | None  # None where the screen abstains
    span: str | None  # the context's sentence that supports it
    risk: float = 0.0
    conflict: str = ""  # number, name, negation or field, where it restates the context with that changed


@dataclass(slots=True)
class Screening:
    score: float | None  # supported claims over decided ones
    risk: float  # that some claim is unsupported
    verdict: Verdict
    confidence: float
    claims: list[Claim] = field(default_factory=list)
    reason: str = ""  # why the verdict is unknown
    applicable: bool = True  # False with no context, or no claims


@dataclass(slots=True)
class ReadClaim:
    start: int
    end: int
    kind: str  # which weights apply: prose, record or chinese
    reading: Reading


def screen(question: str | None, context: str, answer: str) -> Screening:
    source = Source()
    source.add(context[:CONTEXT_LIMIT])
    return screen_against(source, question or "", answer, complete=len(context) <= CONTEXT_LIMIT)


def screen_against(source: Source, question: str, answer: str, *, complete: bool = True) -> Screening:
    """`complete` is False when the source holds only a part of what the model saw."""
    return decide(answer, read_answer(source, question, answer), source, shipped_weights(), complete=complete)


def read_answer(source: Source, question: str, answer: str) -> list[ReadClaim]:
    asked, claims = terms_of(question[:_LONGEST_SENTENCE]), list[ReadClaim]()
    for start, end in sentence_spans(answer):
        text = without_citations(answer[start : min(end, start + _LONGEST_SENTENCE)])
        if states_something(text) and ((terms := terms_of(text)).words or terms.numbers):
            is_chinese = 2 * len(terms.characters) > len(terms.words)
            kind = "chinese" if is_chinese else "record" if source.is_record else "prose"
            claims.append(ReadClaim(start, end, kind, read_claim(text, terms, source, asked)))
        if len(claims) > MOST_CLAIMS:
            break
    return claims


def decide(
    answer: str, read: list[ReadClaim], source: Source, weights: Weights, *, complete: bool
) -> Screening:
    if not read:
        return Screening(None, 0.0, "unknown", 0.0, reason="the answer makes no claim", applicable=False)
    claims = [_decide_claim(answer, each, weights[each.kind]) for each in read]
    risk = 1 - math.prod(1 - claim.risk for claim in claims)
    if reason := _why_blind(read, source, complete):
        for claim in claims:
            claim.supported = claim.supported or None
        return Screening(None, risk, "unknown", 0.0, claims, reason, applicable=bool(source.sentences))
    decided = [claim.supported for claim in claims if claim.supported is not None]
    score = sum(decided) / len(decided) if 2 * len(decided) >= len(claims) else None
    if risk >= UNFAITHFUL_ABOVE and False in decided:
        return Screening(score, risk, "unfaithful", risk, claims)
    if risk <= FAITHFUL_BELOW:
        return Screening(score, risk, "faithful", 1 - risk, claims)
    return Screening(score, risk, "unknown", 0.0, claims, "words alone do not settle it")


@cache
def shipped_weights() -> Weights:
    """Fitted by benchmarks/fit_screen.py."""
    weights: Weights = orjson.loads((files(__package__) / "weights.json").read_bytes())
    return weights


def _why_blind(read: list[ReadClaim], source: Source, complete: bool) -> str:
    if not source.sentences:
        return "there is no context"
    if not complete or len(read) > MOST_CLAIMS:
        return "the context or the answer is too long to screen whole"
    answers_in_chinese = 2 * sum(claim.kind == "chinese" for claim in read) > len(read)
    chinese_words = sum(not word.isascii() for word in source.places) if source.characters else 0
    chinese_share = chinese_words / max(len(source.places), 1)
    # A Chinese question beside English tool results does not make the context Chinese.
    if source.places and (chinese_share < 1 / 3 if answers_in_chinese else chinese_share > 0.9):
        return "the answer and the context are in different languages"
    return ""


def _decide_claim(answer: str, claim: ReadClaim, weights: dict[str, float]) -> Claim:
    reading = claim.reading
    odds = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in reading.signals.items())
    risk = max(1 / (1 + math.exp(-odds)), _CONFLICT_RISK if reading.conflict else 0.0)
    span = reading.closest.text[:_LONGEST_SPAN] if reading.closest and risk <= _SUPPORTED_BELOW else None
    supported = True if span else False if risk >= _UNSUPPORTED_ABOVE else None
    return Claim(
        answer[claim.start : claim.end], claim.start, claim.end, supported, span, risk, reading.conflict
    )
