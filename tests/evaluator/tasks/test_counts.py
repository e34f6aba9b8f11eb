import pytest

from driftline_evaluator.model.calls import CallFacts
from driftline_evaluator.model.messages import Mark, Message, ToolCall, ToolSpec
from driftline_evaluator.model.sessions import Branch, SessionCall
from driftline_evaluator.tasks.tool_uses import has_failed
from tests.support.task_building import analyse, at, call, kinds, only_task, talk, timed, tool_step

ASK = Message("user", "Find my order")
REFUSED = {"status": 429, "input_tokens": None, "output_tokens": None, "cost": None}


def test_a_transport_retry_and_its_recovery():
    calls = [call(0, 0, key=7, **REFUSED), call(0, 3, key=7, **REFUSED), call(1, 8, key=7)]
    task = only_task(talk("Hi there", "Hello"), calls=calls)
    assert kinds(task.retries) == [("transport", 0), ("transport", 1)]
    assert (task.failed_calls, task.recovery_seconds, task.recovery_cost, task.cost) == (2, 8, 0.01, 0.01)


def test_a_regeneration_counts_once_by_key_or_by_mark():
    messages = [
        ASK,
        Message("assistant", "A", superseded=True),
        Message("assistant", "B", mark=Mark.REGENERATED),
    ]
    for calls in ([], [call(1, key=7), call(2, 5, key=7)]):
        task = only_task(messages, calls=calls)
        assert (kinds(task.retries), task.interventions) == ([("regeneration", 2)], [])


def test_a_tool_retry_and_its_recovery():
    messages = [
        ASK,
        *tool_step("find", "Error: no id"),
        *tool_step("find", "found"),
        Message("assistant", "Here"),
    ]
    calls = [call(1, 0), call(3, 2, cost=0.5), call(5, 9)]
    task = only_task(timed(messages, 0, 1, 2, 3, 9, 10), calls=calls)
    assert kinds(task.retries) == [("tool", 3)]
    assert (task.tool_calls, task.tool_errors, task.recovery_seconds, task.recovery_cost) == (2, 1, 7, 0.5)
    assert only_task(messages).recovery_seconds is None


def test_calls_side_by_side_are_no_retry_and_pair_without_ids():
    both = Message("assistant", tool_calls=(ToolCall("", "find", "1"), ToolCall("", "find", "2")))
    task = only_task(
        [ASK, both, Message("tool", "Error: no", name="find"), Message("tool", "ok", name="find")]
    )
    assert (task.retries, task.tool_errors, task.answered) == ([], 1, False)


@pytest.mark.parametrize(("results", "loops"), [("aaaa", [("loop", 5)]), ("aab", []), ("abaa", [])])
def test_a_loop_needs_the_same_result_three_times_running(results, loops):
    messages = [ASK, *(each for result in results for each in tool_step("poll", result))]
    assert kinds(only_task(messages).retries) == loops


def test_a_sub_agents_tools_count_for_the_task():
    branch = Branch("a", 1, [ASK, *tool_step("grep", "", is_error=True), *tool_step("grep", "hit")])
    task = only_task([ASK, *tool_step("Task", "done")], branches=[branch])
    assert (task.tool_calls, kinds(task.retries)) == (3, [("tool", 1)])


def test_the_mcp_servers_own_error_stands():
    step = tool_step("find", "nothing")
    facts = CallFacts("m", at(1), "mcp", tool="find", error_type="tool_error")
    task = only_task([ASK, *step], calls=[SessionCall(facts, "mcp", 1, tool_call_id=step[1].tool_call_id)])
    assert (task.tool_calls, task.tool_errors, task.cost) == (1, 1, None)


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ('{"id": 1, "error": "gone"}', True),
        ("查询失败：订单不存在", True),
        ("Exit code: 2\nboom", True),
        ('{"error": null, "rows": []}', False),
        ("line 1\nError: in a log that was read", False),
        ("Error handling is described below", False),
    ],
)
def test_a_result_without_a_flag_is_read(result, failed):
    assert has_failed(Message("tool", result)) is failed


def test_a_total_is_unknown_if_a_part_is():
    calls = [call(1, model="big"), call(1, role="side", model="small", cost=None, duration_ms=10.0)]
    task = only_task(talk("Hi there", "Hello"), calls=calls)
    assert (task.input_tokens, task.output_tokens, task.cost) == (200, 20, None)
    assert (task.model, task.latency_ms) == ("big", 1000)


def prompt_hash(prompt):
    return only_task([Message("system", prompt), ASK]).prompt_hash


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Today is Monday, March 2, 2026.", "Today is Friday, April 10, 2026.", True),
        ("Now: 2026-03-02T09:00:01Z", "Now: 2026-11-12T19:30:45Z", True),
        ("今天是2026年3月2日 星期一 9:05", "今天是2026年12月25日 星期五 18:30", True),
        (
            "You are talking to Ann Lee. Session ab12cd34ef56ab78.",
            "You are talking to Bo. Session 0012cd34ef56ab99.",
            True,
        ),
        ("用户姓名：张三，会员等级：金卡", "用户姓名：欧阳娜，会员等级：银卡", True),
        (
            "Be kind.\n<context>Cats purr.</context>",
            "Be kind.\n<context>Dogs bark.\n\nLoudly.</context>",
            True,
        ),
        ("你是客服。\n参考资料：\n[1] 七天\n[2] 十天", "你是客服。", True),
        ("Be kind.\n\nContext:\nCats purr.", "Be kind.\n\nContext:\nDogs bark.", True),
        ("请根据以下资料回答问题：猫会叫。", "请根据以下资料回答问题：狗会跑。", True),
        ("Refund within 30 days.", "Refund within 14 days.", False),
        ("We open at 9:00.", "We open at 10:00.", False),
        ("参考资料：\n[1] 七天\n\n要求：简短", "参考资料：\n[1] 七天\n\n要求：详细", False),
        ("参考资料：\n[1] 七天\n\n回答要简短。", "参考资料：\n[1] 七天\n\n回答要详细。", False),
    ],
)
def test_only_an_edit_changes_the_prompt_hash(one, other, same):
    assert (prompt_hash(one) == prompt_hash(other)) is same


def test_templates_and_schemas_are_kept_by_hash():
    tools = [ToolSpec("b", schema={"x": 1, "y": 2}), ToolSpec("a")]
    analysis = analyse([Message("system", "Date: 2026-03-02\n<docs>secret</docs>"), ASK], tools=tools)
    [task] = analysis.tasks
    assert analysis.texts[task.prompt_hash] == "Date: {date}\n{passages}"
    assert only_task([ASK], tools=tools[::-1]).tools_hash == task.tools_hash
    assert '"name": "a"' in analysis.texts[task.tools_hash]


def test_passages_are_hashed_wherever_they_were():
    in_prompt = only_task(talk("Why?", "So."), calls=[call(1, system="Search results:\n[1] one\n[2] two")])
    in_tool = only_task([ASK, *tool_step("search_docs", '{"hits": [{"text": "one"}, {"text": "two"}]}')])
    assert len(in_prompt.passage_hashes) == 2
    assert in_prompt.passage_hashes == in_tool.passage_hashes
    assert (in_prompt.has_context, only_task([ASK]).has_context) == (True, False)
