"""Finds work that the same user had redone or undone in a later session."""

from driftline_evaluator.context import Context
from driftline_evaluator.model.tasks import Task


def find_reworks(context: Context, tasks: list[Task]) -> None:
    """Call it once `tasks` are stored. It writes to the `reworks` table."""
