"""Compares two answers in both orders, since judges favour a position."""

from typing import Literal

from pydantic import BaseModel

from driftline_evaluator.judge.client.inquiry import Inquiry
from driftline_evaluator.judge.client.prompts import phrase
from driftline_evaluator.judge.client.statements import pair_answers, read_statement
from driftline_evaluator.judge.material import Shown, View
from driftline_evaluator.judge.rubrics.rubric import Wording
from driftline_evaluator.judge.verdicts import Cause, Exchange, NoVerdict

Winner = Literal["first", "second", "tie"]
_AS_GIVEN: dict[str, Winner] = {"a": "first", "b": "second", "tie": "tie"}
_SWAPPED: dict[str, Winner] = {"a": "second", "b": "first", "tie": "tie"}


class Preference(BaseModel):
    """`winner` is None where it is unknown. `orders` has what the judge said in each order."""

    winner: Winner | None
    orders: list[Winner] = []
    cause: Cause = ""
    reason: str = ""
    judge_model: str = ""
    same_family: bool = False
    exchanges: list[Exchange] = []


def judge_pair(inquiry: Inquiry, question: str, first: str, second: str, limit: int) -> Preference:
    """An answer wins only if it wins in both orders."""
    wording = Wording(question=phrase("pair_question", inquiry.language), levels={})
    orders: list[Winner] = []
    reasons = []
    for a, b, names in ((first, second, _AS_GIVEN), (second, first, _SWAPPED)):
        shown = [("user", question), ("answer A", a), ("answer B", b)]
        view = View(messages=[Shown(id=at, role=role, text=text) for at, (role, text) in enumerate(shown)])
        statement = read_statement(inquiry.ask("pair", wording, view.fitted(limit))[0], pair_answers)
        if statement.answer not in names:
            raise NoVerdict("too_little_context", statement.reason)
        orders.append(names[statement.answer])
        reasons.append(statement.reason)
    if orders[0] != orders[1]:
        return Preference(winner="tie", orders=orders, reason="the judge's choice changed with the order")
    return Preference(winner=orders[0], orders=orders, reason=reasons[0])
