"""Holds live traffic to the contract's lines."""

from driftline_evaluator.context import Context
from driftline_evaluator.model.sessions import Session
from driftline_evaluator.model.tasks import Task


class LineChecker:
    def __init__(self, context: Context) -> None:
        self._path = context.settings.suites.contract

    def apply(self, session: Session, task: Task) -> None:
        task.lines_checked = False
