"""Finds the assets that a task used."""

from collections import Counter

from driftline_evaluator.context import Context
from driftline_evaluator.model.sessions import Session
from driftline_evaluator.model.tasks import AssetUse, Task


class AssetDetector:
    def __init__(self, context: Context) -> None:
        self._context = context

    def uses(self, session: Session, task: Task) -> list[AssetUse]:
        messages = session.messages[task.first_message : task.last_message + 1]
        counts = Counter(call.name for message in messages for call in message.tool_calls)
        return [AssetUse("tool", name, uses=count, undecided=count) for name, count in counts.items()]
