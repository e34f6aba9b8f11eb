"""Runs the stages on one session."""

from bisect import bisect_right
from dataclasses import dataclass

from driftline_evaluator.model.sessions import Session
from driftline_evaluator.model.tasks import Task
from driftline_evaluator.settings import EvaluatorSettings
from driftline_evaluator.tasks.evidence import person_text
from driftline_evaluator.tasks.prepare import Preparer


@dataclass(slots=True)
class Analysis:
    tasks: list[Task]  # in order; never empty
    texts: dict[str, str]  # prompt templates and tool schemas, by the hashes that the tasks carry


def task_of(position: int, tasks: list[Task]) -> Task:
    """The task of a call or a message. What precedes the first opening belongs to the first task."""
    return tasks[max(0, bisect_right(tasks, position, key=lambda task: task.first_message) - 1)]


class Analyser:
    def __init__(self, settings: EvaluatorSettings) -> None:
        self.preparer = Preparer(settings.tasks)

    def analyse(self, session: Session) -> Analysis:
        spoken = {i: text for i, m in enumerate(session.messages) if (text := person_text(m, self.preparer))}
        first = min(spoken, default=0)
        task = Task(
            f"{session.id}-0",
            session.id,
            session.app,
            session.started,
            session.started,
            first,
            max(0, len(session.messages) - 1),
        )
        task.source, task.source_id, task.user = session.source, session.source_id, session.user
        task.category, task.release, task.closed = session.category, session.release, session.finished
        task.question, task.person_turns, task.calls = (
            spoken.get(first, "")[:500],
            len(spoken),
            len(session.calls),
        )
        task.reported_success = session.success
        return Analysis([task], {})
