"""Judges faithfulness claim by claim. The judge classifies each claim; code checks the spans and counts."""

from driftline_evaluator.judge.client.inquiry import Inquiry
from driftline_evaluator.judge.client.levels import MOST_SELF_CONFIDENCE, UNSTATED_CONFIDENCE, Standard
from driftline_evaluator.judge.client.quotes import find_evidence, locate
from driftline_evaluator.judge.client.replies import read_objects, unreadable
from driftline_evaluator.judge.client.statements import (
    Citation,
    confidence_in,
    message_in,
    reason_in,
    support_answers,
    text_in,
)
from driftline_evaluator.judge.material import ANSWER, Shown, View
from driftline_evaluator.judge.rubrics.rubric import Rubric
from driftline_evaluator.judge.verdicts import Cause, Claim, Evidence, Exchange, Verdict
from driftline_evaluator.model.messages import Json

_MOST_UNDECIDED = 1 / 3


def judge_claims(inquiry: Inquiry, rubric: Rubric, views: list[View], standard: Standard) -> Verdict:
    verdict = Verdict(status="not_applicable", reason="there is no context to check the answer against")
    for view in views:
        if not any(each.role == ANSWER and each.text.strip() for each in view.messages):
            return Verdict(status="not_applicable", reason="there is no answer to check")
        exchange, shown = inquiry.ask("claims", rubric.wording(inquiry.language), view)
        listed, stated = read_claims(exchange)
        verdict = _counted([_checked(fields, shown) for fields in listed], stated, standard)
        if verdict.status != "unknown":
            break
    return verdict


def read_claims(exchange: Exchange) -> tuple[list[Json], float | None]:
    """The claims as listed, and the confidence that the judge states."""
    objects = [found for found in read_objects(exchange) if isinstance(found.get("claims"), list)]
    if not objects:
        raise unreadable("the JSON in the judge's reply lists no claims")
    listed = objects[-1]["claims"]
    if any(found["claims"] != listed for found in objects):
        raise unreadable("the judge's reply holds lists of claims that differ")
    if not all(isinstance(each, dict) and len(support_answers(each)) == 1 for each in listed):
        raise unreadable("a claim in the judge's reply has no verdict")
    return listed, confidence_in(objects[-1])


def _checked(fields: Json, view: View) -> tuple[Claim, Cause]:
    """The claim, and why it is undecided if it is."""
    text, quote = text_in(fields, "claim", "text", "statement"), text_in(fields, "quote")
    claim = Claim(text=text or quote, supported=None, reason=reason_in(fields))
    _place(claim, quote, [each for each in view.messages if each.role == ANSWER])
    if claim.message is None and (quote or not text):
        return claim, "evidence_not_found"
    # A tool result that came after the claim was not there to be read.
    seen = [
        each
        for each in view.messages
        if each.role != ANSWER and (claim.message is None or each.id <= claim.message)
    ]
    if span := find_evidence(Citation(message_in(fields), text_in(fields, "span", "evidence")), seen):
        claim.span, claim.span_message = span.quote, span.message
    answer = support_answers(fields).pop()
    if answer == "supported" and not span:
        return claim, "evidence_not_found"
    if answer not in ("supported", "unsupported"):
        return claim, "low_confidence"
    if not span and view.partial:
        return claim, "too_little_context"
    claim.supported = answer == "supported"
    return claim, ""


def _place(claim: Claim, quote: str, answers: list[Shown]) -> None:
    for words in (quote, claim.text):
        for answer in reversed(answers):
            if place := locate(words, answer.text):
                claim.message, (claim.start, claim.end) = answer.id, place
                claim.quote = answer.text[claim.start : claim.end]
                return


def _counted(checked: list[tuple[Claim, Cause]], stated: float | None, standard: Standard) -> Verdict:
    if not checked:
        return Verdict(status="not_applicable", reason="the answer makes no claim to check")
    claims = [claim for claim, _ in checked]
    causes = [cause for _, cause in checked if cause]
    unsupported = [claim for claim in claims if claim.supported is False]
    decided = len(claims) - len(causes)
    own = min(UNSTATED_CONFIDENCE if stated is None else stated, MOST_SELF_CONFIDENCE)
    # A claim that the judge could not find in a shortened context must not leave the answer looking faithful.
    hidden = "too_little_context" in causes and not unsupported
    if hidden or len(causes) > _MOST_UNDECIDED * len(claims):
        cause: Cause = "too_little_context" if hidden else max(causes, key=causes.count)
        reason = f"{len(causes)} of {len(claims)} claims are undecided"
        return Verdict(status="unknown", cause=cause, reason=reason, claims=claims)
    if own < standard.min_confidence:
        return Verdict(status="unknown", cause="low_confidence", reason="the judge is unsure", claims=claims)
    return Verdict(
        status="decided",
        value=(decided - len(unsupported)) / decided,
        passed=not unsupported,
        confidence=round(own * decided / len(claims), 3),
        reason=_summary(decided, unsupported),
        evidence=[
            Evidence(message=claim.message, quote=claim.quote)
            for claim in unsupported or claims
            if claim.message is not None
        ],
        claims=claims,
    )


def _summary(decided: int, unsupported: list[Claim]) -> str:
    counted = f"{decided - len(unsupported)} of {decided} claims are supported."
    return (
        f"{counted} Unsupported: {'; '.join(claim.text for claim in unsupported)}" if unsupported else counted
    )
