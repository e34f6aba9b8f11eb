from datetime import timedelta

import pytest

from tests.support.seeding import START, chat, seed_conversations

UNDO = "Revert the login timeout change, it broke the sessions"


def conversation(name, day, request, user="ann"):
    time = (START + timedelta(days=day)).isoformat()
    return {"id": name, "time": time, "user": user, "messages": chat(request, "Done.")}


def reworked(context, *batches):
    for rows in batches:
        names = {task["id"]: task["source_id"] for task in seed_conversations(context, rows)}
    rows = context.store.select("SELECT task_id, by_task_id FROM reworks FINAL")
    return {(names[row["task_id"]], names[row["by_task_id"]]) for row in rows}


@pytest.mark.parametrize("order", [1, -1])
def test_the_redone_task_is_found_whichever_arrives_first(context, order):
    earlier = [conversation("work", 0, "Raise the login timeout"), conversation("other", 1, "Add a footer")]
    assert reworked(context, *[earlier, [conversation("undo", 2, UNDO)]][::order]) == {("work", "undo")}


def test_what_is_and_is_not_rework(context):
    cases = {
        "late": (8, "Raise the login timeout", UNDO),
        "unrelated": (1, "Add a footer", UNDO),
        "follow-up": (1, "Raise the login timeout", "Document the login timeout"),
        "chinese": (1, "写一个导出订单的脚本", "昨天你写的导出订单脚本有问题"),
        "unnamed": (1, "Add a footer", "Undo your last change"),
    }
    rows = [conversation("anonymous", 0, "Raise the login timeout", ""), conversation("anybody", 1, UNDO, "")]
    rows.append(conversation("stranger", 1, UNDO, "bo"))
    for name, (day, first, second) in cases.items():
        rows += [conversation(name, 0, first, name), conversation(f"{name} again", day, second, name)]
    assert reworked(context, rows) == {("chinese", "chinese again"), ("unnamed", "unnamed again")}
