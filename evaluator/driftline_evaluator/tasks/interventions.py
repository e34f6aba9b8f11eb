"""Counts what people had to do in one task because the assistant fell short."""

from datetime import datetime

from driftline_evaluator.model.tasks import Intervention, InterventionKind, Task
from driftline_evaluator.tasks.reactions import Reaction
from driftline_evaluator.tasks.turns import Stop, Turn


class Interventions:
    """One message is at most one intervention, and a task is taken over at most once."""

    def __init__(self, task: Task, cap_seconds: float) -> None:
        self._task = task
        self._cap = cap_seconds
        self._counted: set[int] = set()

    def add_stop(self, stop: Stop) -> None:
        self.add(stop.kind, stop.message, 1.0, stop.reply_ended, stop.time)

    def add_turn(self, turn: Turn, reaction: Reaction) -> None:
        if turn.message == self._task.first_message or turn.after_stop:
            # The opening is no intervention and the stop is counted already, but what they ask for holds.
            self._task.taken_over |= reaction.is_sure and reaction.kind == "takeover"
            self._task.reworked |= reaction.is_sure and reaction.kind == "rework" and turn.after_stop
        elif reaction.is_sure:
            # Someone who asks for a person a second time is repeating themselves.
            kind = "repeat" if reaction.kind == "takeover" and self._has_takeover() else reaction.kind
            self.add(kind, turn.message, reaction.confidence, turn.reply_ended, turn.time)
        elif reaction.is_unclear:
            self._task.unclear_turns.append(turn.message)

    def add(
        self,
        kind: InterventionKind,
        message: int,
        confidence: float,
        since: datetime | None,
        at: datetime | None,
    ) -> None:
        self._task.taken_over |= kind == "takeover"
        self._task.reworked |= kind == "rework"
        if message in self._counted or (kind == "takeover" and self._has_takeover()):
            return
        self._counted.add(message)
        seconds = min(max((at - since).total_seconds(), 0), self._cap) if since and at else None
        self._task.interventions.append(Intervention(kind, message, confidence, seconds))

    def finish(self, *, timed: bool) -> None:
        task = self._task
        task.interventions.sort(key=lambda each: each.message)
        known = [each.seconds for each in task.interventions if each.seconds is not None]
        if timed and len(known) == len(task.interventions):
            task.intervention_seconds = float(sum(known))

    def _has_takeover(self) -> bool:
        return self._task.taken_over and any(each.kind == "takeover" for each in self._task.interventions)
