"""Takes in what the agents' hooks and plugins appended to the spool."""

from driftline_evaluator.context import Context
from driftline_proxy.capture import Report


class ReportReader:
    def __init__(self, context: Context) -> None:
        self._context = context

    def take(self, reports: list[Report]) -> None:
        """No reporter exists yet."""
