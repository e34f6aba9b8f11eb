import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftline_evaluator.faithfulness.quantities import clock_times, numbers, weekdays
from driftline_evaluator.faithfulness.screen import CONTEXT_LIMIT, screen
from tests.support.seeding import seed_conversations

POLICY = (
    "Orders ship from the Leeds warehouse within 2 days. Returns are accepted for 30 days after delivery. "
    "Gift cards are not refundable. The warranty covers the battery and the screen."
)
POLICY_ZH = "订单在两天内从上海仓库发货。商品签收后七天内可以退货。礼品卡不支持退款。保修范围包括电池和屏幕。"
SHOP = json.dumps(
    {"name": "Fig", "OutdoorSeating": False, "WiFi": None, "TakeOut": True, "hours": {"Monday": "9:0-17:0"}}
)


@pytest.mark.parametrize(
    ("context", "answer"),
    [
        (POLICY, "Returns are accepted for thirty days after delivery [1]. Let me know if you need more."),
        (POLICY, "1. The warranty covers the screen and the battery.\n2. Gift cards are not refundable."),
        (POLICY_ZH, "您好！商品签收后７天内可以退货。"),
        (SHOP, "Fig has no outdoor seating."),
    ],
)
def test_a_restatement_is_faithful_and_has_its_span(context, answer):
    result = screen(None, context, answer)
    assert (result.verdict, result.score) == ("faithful", 1)
    assert all(claim.span and answer[claim.start : claim.end] == claim.text for claim in result.claims)


@pytest.mark.parametrize(
    ("context", "answer", "conflict"),
    [
        (POLICY, "Returns are accepted for 90 days after delivery.", "number"),
        (POLICY, "Orders ship from the Bristol warehouse within 2 days.", "name"),
        (POLICY, "Gift cards are refundable.", "negation"),
        (POLICY, "The warranty does not cover the battery.", "negation"),
        (POLICY, "Every customer receives a complimentary leather case and lifetime cloud storage.", ""),
        (POLICY_ZH, "商品签收后三十天内可以退货。", "number"),
        (POLICY_ZH, "礼品卡支持退款。", "negation"),
        (POLICY_ZH, "每位会员都能免费获得终身云存储服务。", ""),
    ],
)
def test_one_changed_fact_is_unfaithful(context, answer, conflict):
    result = screen(None, context, answer)
    assert (result.verdict, result.claims[0].conflict, result.claims[0].span) == (
        "unfaithful",
        conflict,
        None,
    )


@pytest.mark.parametrize(
    "answer", ["Fig has free Wi-Fi.", "Fig has outdoor seating.", "Fig opens Monday to Friday at 8 am."]
)
def test_a_records_null_false_and_hours_are_no_support(answer):
    assert screen(None, SHOP, answer).claims[0].supported is False


def test_three_of_four_claims_score_three_quarters():
    assert screen(None, POLICY, POLICY.replace("30 days", "60 days")).score == 0.75


@pytest.mark.parametrize(
    ("context", "answer", "applicable"),
    [
        (POLICY, "I could not find anything about that.", False),
        (POLICY_ZH, "抱歉，没有找到相关信息。", False),
        (" ", "Returns are free.", False),
        (POLICY + "能退吗？", "礼品卡不支持退款。", True),
        ("x " * CONTEXT_LIMIT + POLICY, "Gift cards are not refundable.", True),
    ],
    ids=["no claim", "no claim in Chinese", "no context", "another language", "too long"],
)
def test_it_abstains_with_a_reason(context, answer, applicable):
    result = screen("?", context, answer)
    assert (result.verdict, result.score, result.applicable, bool(result.reason)) == (
        "unknown",
        None,
        applicable,
        True,
    )


def test_quantities_are_read_however_they_are_spelt():
    assert numbers("$1,200.50, 3万, twenty-five, $4m, 两百元") == {1200.5, 30_000, 25, 4e6, 200}
    assert clock_times("9:0-17:30, 12 AM, 5:15 p.m.")[0] == {540, 1050, 0, 1035}
    assert weekdays("Friday through Monday") == {4, 5, 6, 0}


PIECES = st.lists(
    st.sampled_from([*POLICY.split(), *POLICY_ZH, *'{}[]":,.\n?', "9" * 400, "12:99 pm", "²", "٣"]),
    max_size=40,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(PIECES.map(" ".join), PIECES.map(" ".join))
def test_any_text_gives_a_risk_and_true_offsets(context, answer):
    result = screen(None, context, answer)
    assert 0 <= result.risk <= 1
    assert all(answer[claim.start : claim.end] == claim.text for claim in result.claims)


def test_live_tasks_are_screened_against_their_tool_results(context, api):
    def row(answer):
        call = {"id": "t", "type": "function", "function": {"name": "search_kb", "arguments": "{}"}}
        messages = [
            {"role": "user", "content": "How long do I have for a return?"},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "t", "content": POLICY},
            {"role": "assistant", "content": f"Returns are accepted for {answer} days after delivery."},
        ]
        return {"id": answer, "messages": messages}

    tasks = {task["source_id"]: task for task in seed_conversations(context, [row("30"), row("45")])}
    assert {name: task["screen_verdict"] for name, task in tasks.items()} == {
        "30": "faithful",
        "45": "unfaithful",
    }
    (answer,) = api.get("screen", id=tasks["45"]["id"])
    assert (answer["message"], answer["screening"]["claims"][0]["conflict"]) == (3, "number")
