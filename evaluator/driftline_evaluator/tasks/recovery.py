"""Time and money from an error to the next step that worked."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from driftline_evaluator.model.sessions import SessionCall
from driftline_evaluator.model.tasks import Task
from driftline_evaluator.tasks.call_totals import call_ended, call_failed, total_cost
from driftline_evaluator.tasks.tool_uses import ToolUse


@dataclass(slots=True)
class _Recovery:
    since: datetime | None
    until: datetime | None
    calls: list[SessionCall]  # made after the error, the one that worked included


def add_recovery(task: Task, calls: list[SessionCall], uses: list[ToolUse], *, timed: bool) -> None:
    """Both stay unknown for a task that recovered from nothing. Recoveries that overlap count once."""
    main = [call for call in calls if call.role == "main"]
    recoveries = [*_from_failed_calls(main), *_from_failed_tools(main, uses)]
    if not recoveries:
        return
    if all(each.calls for each in recoveries):
        task.recovery_cost = total_cost(
            {id(call): call for each in recoveries for call in each.calls}.values()
        )
    spans = [(each.since, each.until) for each in recoveries if each.since and each.until]
    if timed and len(spans) == len(recoveries):
        task.recovery_seconds = _covered_seconds(spans)


def _from_failed_calls(calls: list[SessionCall]) -> Iterator[_Recovery]:
    first_failure: int | None = None
    for place, call in enumerate(calls):
        if call_failed(call.facts):
            first_failure = place if first_failure is None else first_failure
        elif first_failure is not None:
            since = call_ended(calls[first_failure].facts)
            yield _Recovery(since, call_ended(call.facts), calls[first_failure + 1 : place + 1])
            first_failure = None


def _from_failed_tools(calls: list[SessionCall], uses: list[ToolUse]) -> Iterator[_Recovery]:
    placed = sorted(calls, key=lambda call: call.position)
    positions = [call.position for call in placed]
    failure: ToolUse | None = None
    for use in uses:
        if use.result is None or use.result_message is None:
            continue
        if use.failed and failure is None:
            failure = use
        elif use.failed is False and failure and failure.result and use.message > failure.message:
            between = placed[
                bisect_left(positions, failure.message + 1) : bisect_right(positions, use.message)
            ]
            yield _Recovery(failure.result.time, use.result.time, between)
            failure = None


def _covered_seconds(spans: list[tuple[datetime, datetime]]) -> float:
    seconds, reached = 0.0, min(spans)[0]
    for since, until in sorted(spans):
        if until > reached:
            seconds += (until - max(since, reached)).total_seconds()
            reached = until
    return seconds
