"""Runs stored suites on their schedules, and proposes new cases."""

from driftline_evaluator.context import Context
from driftline_evaluator.job import Job


def run_schedules(context: Context) -> None:
    if context.settings.suites.schedules:
        from driftline_evaluator.suites.stored.schedules import do_what_is_due

        do_what_is_due(context)


JOBS = [Job("suites", run_schedules, lambda settings: 300)]
