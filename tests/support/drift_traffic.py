"""Made-up histories for the drift stage."""

import random
from datetime import UTC, datetime, timedelta

from driftline_evaluator.api.local import LocalApi
from driftline_evaluator.drift import monitor
from tests.support.seeding import chat

START = datetime(2026, 3, 5, tzinfo=UTC)  # a Thursday, as block 0 is
QUESTIONS = {
    "billing": "Why was my card charged twice for the invoice?",
    "delivery": "Where is my parcel? The tracking page shows nothing.",
    "account": "I forgot my password and cannot sign in.",
    "returns": "How do I send this jacket back for a refund?",
    "repairs": "The motor of my blender is making a grinding noise.",
}


def day(number):
    return START + timedelta(days=number)


def task_rows(first, end, success=0.8, per_day=100, **fields):
    """For `seed_task_rows`: tasks spread evenly over days, the same ones for the same arguments."""
    rng = random.Random(f"{first} {end} {success}")
    count = round((end - first) * per_day)
    return [
        {"started": day(first + number / per_day), "model": "m1", "reported_success": rng.random() < success}
        | fields
        for number in range(count)
    ]


def alerts_at(context, now):
    """The alerts after a pass on that day, the oldest first."""
    monitor.update(context, day(now))
    return LocalApi(context).get("drift/alerts")["alerts"][::-1]


def days_in(time):
    return (datetime.fromisoformat(time) - START) / timedelta(days=1)


def stream_conversations(stream):
    """A simulated stream as conversation JSONL rows, one for each task."""
    categories = list(QUESTIONS)
    for number, block in enumerate(stream.block.tolist()):
        category = categories[stream.category[number]]
        yield {
            "id": f"task-{number}",
            "time": day((block + number * 0.618 % 1) / 4).isoformat(),
            "model": f"model-{stream.model[number]}",
            "category": category,
            "success": bool(stream.figures["success_rate"][number]),
            "messages": chat(QUESTIONS[category], "Here is what to do."),
        }
