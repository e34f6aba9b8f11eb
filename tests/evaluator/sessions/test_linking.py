import json
import random
from collections import defaultdict
from datetime import timedelta

import pytest

from driftline_evaluator.api.local import LocalApi
from driftline_evaluator.model.calls import Call, CallFacts, Request
from driftline_evaluator.model.chat_form import from_chat
from driftline_evaluator.model.messages import Mark
from driftline_evaluator.pipeline.runner import Pipeline
from driftline_evaluator.records.writer import RecordWriter
from driftline_evaluator.sessions.load import load_sessions
from tests.support.seeding import calls_of, chat, chat_call, seed_calls

TRIP = chat(
    "Book me a train to Lyon",
    "Which day would you like to travel to Lyon?",
    "Friday",
    "There is a Friday train at 9:04. Shall I book it?",
    "Yes",
    "Booked: the 9:04 to Lyon on Friday, seat 41.",
)
SEARCH = [{"type": "function", "function": {"name": "search"}}]


def system(text):
    return [{"role": "system", "content": text}]


def tool_call(name, call_id="t1", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": call_id, "type": "function", "function": function}],
    }


def result(text, call_id="t1"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def groups(context):
    by_session = defaultdict(set)
    for call in LocalApi(context).get("calls", limit=2000)["calls"]:
        by_session[call["session_id"]].add(call["id"])
    return {frozenset(ids) for ids in by_session.values()}


def ids(*conversations):
    return {frozenset(call.facts.id for call in calls) for calls in conversations}


def only_session(context, *batches):
    for batch in batches:
        context.shared(RecordWriter).save_calls(batch)
        context.shared(Pipeline).catch_up()
    calls = LocalApi(context).get("calls")["calls"]
    (session_id,) = {call["session_id"] for call in calls}
    assert len(calls) == sum(map(len, batches))
    assert context.store.select("SELECT DISTINCT session_id FROM tasks FINAL WHERE NOT deleted") == [
        {"session_id": session_id}
    ]
    return load_sessions(context, [session_id])[session_id]


def texts(session):
    return [message.text for message in session.messages if not message.superseded]


def contents(messages):
    return [message["content"] or "" for message in messages]


def test_calls_arriving_one_by_one_make_one_transcript(context):
    session = only_session(context, *[[call] for call in calls_of(system("Be brief.") + TRIP)])
    assert texts(session) == ["Be brief.", *contents(TRIP)]
    assert [call.position for call in session.calls] == [2, 4, 6]


def test_the_same_conversation_twice_is_two_sessions(context):
    first, second = calls_of(TRIP), calls_of(TRIP)
    tasks = seed_calls(context, first + second)
    assert groups(context) == ids(first, second)
    assert [task["retries"] for task in tasks] == [[], []]


def test_alike_conversations_are_told_apart_by_tool_call_ids(context):
    runs = [
        [*chat("Weather?"), tool_call("look", name), result("sun", name), *chat("", "Sunny.")[1:]]
        for name in "ab"
    ]
    openings = [chat_call(run[:2]) for run in runs]
    endings = [chat_call(run) for run in runs]
    seed_calls(context, openings + endings)
    assert groups(context) == ids(*zip(openings, endings, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrival_gives_the_same_sessions(context, seed):
    conversations = [calls_of(chat(*(f"{who} says line {n}" for n in range(8)))) for who in "abc"]
    arriving = [call for calls in conversations for call in calls]
    random.Random(seed).shuffle(arriving)
    for start in range(0, len(arriving), 3):
        tasks = seed_calls(context, arriving[start : start + 3])
    assert groups(context) == ids(*conversations)
    assert sum(task["calls"] for task in tasks) == 12
    assert [
        len(each.messages) for each in load_sessions(context, {t["session_id"] for t in tasks}).values()
    ] == [8] * 3


def test_calls_sent_in_reverse_order_are_read_in_causal_order(context):
    session = only_session(context, *[[chat_call(TRIP[:end])] for end in (6, 4, 2)])
    assert texts(session) == contents(TRIP)


def test_different_users_never_share_a_session(context):
    ann, bob = chat_call(TRIP[:2], user="ann"), chat_call(TRIP[:2], user="bob")
    later = chat_call(TRIP[:4], user="ann")
    seed_calls(context, [ann, bob, later])
    assert groups(context) == ids([ann, later], [bob])


def test_a_conversation_resumed_days_later_is_still_one_session(context):
    first, second = calls_of(TRIP[:4])
    second.facts.time += timedelta(days=3)
    assert texts(only_session(context, [first], [second])) == contents(TRIP[:4])


def test_a_sliding_window_and_a_changing_system_prompt(context):
    calls = [chat_call(system(f"It is 10:0{end}.") + TRIP[max(0, end - 3) : end]) for end in (2, 4, 6)]
    session = only_session(context, calls)
    assert texts(session)[1:] == contents(TRIP)
    assert [call.system for call in session.calls] == ["It is 10:02.", "It is 10:04.", "It is 10:06."]


def test_an_answer_that_the_application_changed_before_sending_it_back(context):
    changed = [TRIP[0], {"role": "assistant", "content": "Which day? [source 1]"}, *TRIP[2:4]]
    assert len(only_session(context, [chat_call(TRIP[:2]), chat_call(changed)]).messages) == 4


def test_a_regenerated_answer_supersedes_the_first(context):
    other = [*TRIP[:3], {"role": "assistant", "content": "Friday has trains at 9:04 and 11:30."}]
    session = only_session(context, calls_of(TRIP[:4]), [chat_call(other)])
    assert texts(session) == contents(other)
    assert (session.messages[3].superseded, session.messages[4].mark) == (True, Mark.REGENERATED)


def test_an_edited_turn_supersedes_what_followed_it(context):
    edited = [*TRIP[:2], *chat("Saturday", "There is a Saturday train at 8:10.")]
    session = only_session(context, calls_of(TRIP), [chat_call(edited)])
    assert texts(session) == contents(edited)
    assert session.messages[-2].mark is Mark.EDITED


def test_a_repeated_opening_is_a_regeneration_only_for_a_known_user(context):
    session = only_session(context, [chat_call(TRIP[:2], user="ann"), chat_call(TRIP[:2], user="ann")])
    assert [message.mark for message in session.messages] == [None, None, Mark.REGENERATED]


@pytest.mark.parametrize("failing_turn", [1, 3])
def test_a_failed_call_and_its_retry_share_a_session(context, failing_turn):
    calls = calls_of(TRIP[: failing_turn - 1])
    calls += [
        chat_call(TRIP[:failing_turn], status=500, error="overloaded"),
        chat_call(TRIP[: failing_turn + 1]),
    ]
    session = only_session(context, calls)
    assert [message.text for message in session.messages] == contents(TRIP[: failing_turn + 1])
    failed, retried = session.calls[-2:]
    assert (failed.answered, retried.answered, failed.request_key) == (False, True, retried.request_key)


def test_a_named_session_without_history_goes_on(context):
    calls = [chat_call(TRIP[start : start + 2], session_key="s1") for start in (0, 2, 4)]
    session = only_session(context, calls)
    assert (texts(session), session.source_id) == (contents(TRIP), "s1")


def test_a_task_id_joins_calls_that_share_no_history(context):
    calls = [chat_call(chat(f"Step {n}", f"Done {n}"), task_key="job-7") for n in range(3)]
    assert len(only_session(context, calls).messages) == 6


def test_previous_response_id_links_even_when_it_arrives_first(context):
    calls = [chat_call(TRIP[start : start + 2], dialect="openai-responses") for start in (0, 2, 4)]
    for number, call in enumerate(calls):
        call.facts.response_id = f"resp_{number}"
        call.facts.previous_response_id = f"resp_{number - 1}" if number else ""
    assert texts(only_session(context, calls[2:], calls[:2])) == contents(TRIP)


def test_a_sub_agent_becomes_a_branch_of_its_parent(context):
    brief = "Find every place where the config file is read."
    parent = [*chat("Where is config read?"), tool_call("Task", prompt=brief), result("In two files.")]
    parent += chat("", "It is read in two files.")[1:]
    child = [
        *system("You search code."),
        *chat(brief),
        tool_call("grep", "g", pattern="config"),
        result("a b", "g"),
    ]
    child += chat("", "In two files.")[1:]
    session = only_session(context, [chat_call(parent[:2]), *calls_of(child), chat_call(parent)])
    assert texts(session) == contents(parent)
    assert [(branch.position, len(branch.messages)) for branch in session.branches] == [(1, 5)]
    assert [call.role for call in session.calls] == ["main", "subagent", "subagent", "main"]


@pytest.mark.parametrize("title_first", [True, False])
def test_a_title_request_is_a_side_call(context, title_first):
    asking = system("Generate a short title for this conversation.") + chat(
        TRIP[0]["content"], "Train to Lyon"
    )
    steps = [asking, TRIP[:2]] if title_first else [TRIP[:2], asking]
    session = only_session(context, *[[chat_call(step)] for step in [*steps, TRIP[:4]]])
    assert texts(session) == contents(TRIP[:4])
    assert sorted(call.role for call in session.calls) == ["main", "main", "side"]


def test_an_agents_errand_in_its_named_session_adds_no_turn(context):
    main = calls_of(system("You are a travel agent.") + TRIP[:4], tools=SEARCH, session_key="s1")
    errand = chat_call(system("Reply with a number.") + chat("2 + 2", "4"), session_key="s1")
    assert texts(only_session(context, [*main, errand]))[1:] == contents(TRIP[:4])


def test_a_session_goes_on_after_compaction(context):
    summary = "The traveller wants a train to Lyon on Friday.\nThe 9:04 was offered and is not booked yet."
    before = calls_of(TRIP[:4])
    compacting = chat_call(
        TRIP[:4] + chat("Your task is to create a detailed summary of the conversation so far.", summary)
    )
    resumed = [{"role": "user", "content": f"Summary of the earlier conversation:\n{summary}"}, *TRIP[4:]]
    session = only_session(context, [*before, compacting], [chat_call(resumed)])
    assert [message.text for message in session.messages if not message.mark] == contents(TRIP)
    assert session.messages[4].mark is Mark.SUMMARY


@pytest.mark.parametrize("mcp_first", [True, False])
def test_an_mcp_call_is_joined_to_the_models_tool_call(context, api, mcp_first):
    model = chat_call([*chat("Who wrote it?"), tool_call("mcp__wiki__ask", "t9", page="Dune", lang="en")])
    asked = tool_call("ask", "1", lang="en", page="Dune")
    facts = CallFacts(
        "mcp1", model.facts.time + timedelta(seconds=1), "mcp", dialect="mcp", provider="wiki", tool="ask"
    )
    mcp = Call(
        facts, Request({}, items=[asked]), [from_chat(asked)], reply=[from_chat(result("Herbert", "1"))]
    )
    session = only_session(context, *([[mcp], [model]] if mcp_first else [[model], [mcp]]))
    assert [(call.role, call.tool_call_id) for call in session.calls] == [("main", ""), ("mcp", "t9")]
    assert {call["task_id"] for call in api.get("calls")["calls"]} == {f"{session.id}-0"}


def test_saving_calls_again_changes_nothing(context):
    calls = calls_of(TRIP)
    assert seed_calls(context, calls) == seed_calls(context, calls)
    assert groups(context) == ids(calls)
