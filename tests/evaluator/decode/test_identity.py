import json

import pytest

from driftline_evaluator.decode.traffic import TrafficDecoder
from tests.support.wire import CHAT, QUESTION, chat_answer, decode, exchange

CLAUDE = {"user-agent": "claude-cli/2.1.0 (external, cli)"}
CODEX = {"originator": "codex_cli_rs", "session-id": "root"}
PACKED_USER = {"metadata": {"user_id": json.dumps({"device_id": "d", "session_id": "s"})}}


def facts(headers, **body):
    return decode(CHAT, QUESTION | body, chat_answer("Hi"), headers=headers).facts


@pytest.mark.parametrize(
    ("headers", "body", "expected"),
    [
        ({}, {}, ("default", "", "")),
        ({"x-claude-code-session-id": "s", "x-claude-code-agent-id": "a"}, {}, ("claude-code", "s", "a")),
        (CLAUDE, PACKED_USER, ("claude-code", "s", "")),
        (CLAUDE, {"metadata": {"user_id": "user_ab12_account__session_0f-1"}}, ("claude-code", "0f-1", "")),
        (CODEX | {"thread-id": "root"}, {}, ("codex", "root", "")),
        (CODEX | {"thread-id": "child", "x-codex-parent-thread-id": "root"}, {}, ("codex", "root", "child")),
        ({"user-agent": "codex_exec/0.40", "session_id": "s"}, {}, ("codex", "s", "")),
        (
            {"user-agent": "opencode/1.19", "x-session-affinity": "child", "x-parent-session-id": "root"},
            {},
            ("opencode", "root", "child"),
        ),
        ({"user-agent": "GeminiCLI/0.56"}, {"request": {"session_id": "s"}}, ("gemini-cli", "s", "")),
        (CLAUDE | {"x-driftline-app": "ci", "x-driftline-session": "mine"}, PACKED_USER, ("ci", "mine", "")),
        ({}, {"conversation": {"id": "conv_1"}}, ("default", "conv_1", "")),
    ],
)
def test_app_session_and_sub_agent(headers, body, expected):
    found = facts(headers, **body)
    assert (found.app, found.session_key, found.agent_key) == expected


@pytest.mark.parametrize("sent", ["客服", "%E5%AE%A2%E6%9C%8D", "客服".encode().decode("latin-1")])
def test_chinese_tags(sent):
    assert facts({"x-driftline-category": sent}).category == "客服"


def test_other_facts():
    found = facts({"x-stainless-retry-count": "2", "x-driftline-release": "café 100%"}, user="ann")
    assert (found.attempt, found.release, found.user, found.provider) == (2, "café 100%", "ann", "openai")


@pytest.mark.parametrize("header", ["x-driftline-judge", "x-driftline-check"])
def test_driftlines_own_calls_are_not_recorded(header):
    assert TrafficDecoder().take(exchange(CHAT, QUESTION, chat_answer("Hi"), headers={header: "1"})) == []
