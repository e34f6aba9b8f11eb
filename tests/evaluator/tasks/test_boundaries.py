import random

import pytest

from driftline_evaluator.model.messages import Message
from driftline_evaluator.tasks.analyse import task_of
from tests.support.task_building import analyse, call, only_task, talk, timed, tool_step


def openings(messages, **session):
    return [task.first_message for task in analyse(messages, **session).tasks]


@pytest.mark.parametrize(
    ("answer", "turn", "cut"),
    [
        ("Within seven days.", "Different question: how do I change my password?", True),
        ("Within seven days.", "Thanks. Can you recommend a good laptop for students?", True),
        ("七天内可以退。", "好的。另外我想订一张去上海的机票", True),
        ("七天内可以退。", "那运费呢", False),
        ("七天内可以退。", "需要什么材料", False),
        ("Within seven days.", "Can you send me the label for it?", False),
        ("What do you need instead?", "I need a blue jacket in medium", False),
        ("Within seven days.", "That's wrong. I need a refund policy for Canada", False),
        ("Within seven days.", "Thanks, bye!", False),
    ],
)
def test_a_cut_needs_evidence(answer, turn, cut):
    assert openings(talk("How do I return my shoes?", answer, turn)) == ([0, 2] if cut else [0])


def test_a_long_pause_tips_a_new_subject():
    messages = talk("How do I return my shoes?", "Within seven days.", "Gift card balance enquiry")
    assert openings(timed(messages, 0, 1, 20)) == [0]
    assert openings(timed(messages, 0, 1, 7200)) == [0, 2]


def test_a_task_opens_at_the_persons_message_and_a_greeting_is_not_its_question():
    messages = [
        Message("system", "Be kind"),
        Message("assistant", "Hi!"),
        *talk("你好", "您好。", "帮我订一张机票"),
    ]
    task = only_task(messages, calls=[call(1)])
    assert (task.first_message, task.question, task.calls) == (2, "帮我订一张机票", 1)


@pytest.mark.parametrize("messages", [[], [Message("system", "Go"), *tool_step("read", "text")]])
def test_a_session_without_a_person_is_one_task(messages):
    assert only_task(messages).person_turns == 0


def test_the_clients_key_overrides_detection():
    messages = talk("Draft a toast", "Cheers.", "New topic: tax deadlines", "April.", "and then?", "May.")
    calls = [call(1, task_key="a"), call(3, task_key="a"), call(5, task_key="b")]
    tasks = analyse(messages, calls=calls).tasks
    assert [(task.first_message, task.task_key, task.calls) for task in tasks] == [(0, "a", 2), (4, "b", 1)]


def test_ids_survive_growth_and_renumbering():
    messages = talk(
        "Draft a toast", "Cheers.", "New topic: tax deadlines", "April.", "New topic: green tea", "Yes."
    )
    before = analyse(messages[:3]).tasks
    after = analyse([Message("system", "Be kind"), *messages]).tasks
    assert [task.id for task in after[:2]] == [task.id for task in before]
    assert (after[0].digest == before[0].digest, after[1].digest == before[1].digest) == (True, False)
    assert [task.closed for task in after] == [True, True, False]


def test_tasks_share_out_every_message_and_call():
    chance = random.Random(1)
    texts = [
        "New topic: green tea",
        "That's wrong",
        "",
        "转人工",
        "[Request interrupted by user]",
        "Which one?",
    ]
    for _ in range(200):
        roles = chance.choices(
            ["user", "assistant", "user", "assistant", "tool", "system"], k=chance.randrange(1, 14)
        )
        messages = [Message(role, chance.choice(texts)) for role in roles]
        keys = chance.choice([[""], ["", "a", "b"]])
        calls = [call(chance.randrange(len(roles)), task_key=chance.choice(keys)) for _ in range(5)]
        tasks = analyse(messages, calls=calls).tasks
        assert [index for task in tasks for index in task.span] == list(range(len(messages)))
        assert sum(task.calls for task in tasks) == len(calls)
        assert len({task.id for task in tasks}) == len(tasks)
        assert all(task_of(each.message, tasks) is task for task in tasks for each in task.interventions)
