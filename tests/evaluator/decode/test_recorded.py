"""The real exchanges of the shared data."""

import json
import random
from collections import defaultdict
from itertools import pairwise

import pytest

from driftline_evaluator.decode.registry import join_turns, read_item, rebuild_request
from driftline_evaluator.decode.traffic import TrafficDecoder
from driftline_evaluator.decode.turns import client_tool_calls, reply_text
from driftline_evaluator.model.chat_form import to_stored
from tests.support.sdk_reading import parsed
from tests.support.wire import recorded, wire_rows

# These clients rewrite the turn or its ids before they send it back.
REWRITING = (
    "posit-dev/chatlas",
    "crewai",
    "hermes",
    "without_id",
    "tool_search",
    "modified_history",
    "other_model",
)
ODD_VALUES = [None, True, -1, 2**40, 1.5, "", "x", [], [None], [[]], {}, {"type": []}]


@pytest.fixture(scope="module")
def decoded():
    return [(row, *TrafficDecoder().take(recorded(row))) for row in wire_rows()]


def test_every_call_decodes_and_its_request_joins_again(decoded):
    for row, call in decoded:
        facts = call.facts
        assert facts.dialect and not facts.decode_error, row["id"]
        assert (facts.kind == "mcp", facts.stream) == (row["file"] == "mcp", row["stream"]), row["id"]
        assert facts.error or row["status"] < 400, row["id"]
        if row["request_body"]:
            assert rebuild_request(facts.dialect, call.request) == json.loads(row["request_body"]), row["id"]


def test_a_stored_reply_reads_back_the_same(decoded):
    for _, call in decoded:
        assert join_turns(read_item("chat", to_stored(each))[0] for each in call.reply) == call.reply


def turn(messages):
    calls = [(each.id, each.name, parsed(each.arguments)) for each in client_tool_calls(messages)]
    # The cassettes' requests have had their typographic quotes and dashes replaced.
    return "".join(filter(str.isalnum, reply_text(messages))), calls


def test_a_reply_equals_the_turn_that_the_client_sends_back(decoded):
    cassettes = defaultdict(list)
    for row, call in sorted(decoded, key=lambda pair: pair[0]["seq"]):
        if call.facts.operation == "chat" and not any(name in row["cassette"] for name in REWRITING):
            cassettes[row["cassette"]].append(call)
    same = []
    for first, second in (pair for calls in cassettes.values() for pair in pairwise(calls)):
        before, after = second.messages[: len(first.messages)], second.messages[len(first.messages) :]
        if first.reply and before == first.messages and after and after[0].role == "assistant":
            same.append(any(turn(after[: n + 1]) == turn(first.reply) for n in range(len(after))))
    assert len(same) > 100 and sum(same) / len(same) > 0.99


def damaged(value, generator):
    if generator.random() < 0.06:
        return generator.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {name: damaged(each, generator) for name, each in value.items()}
    return [damaged(each, generator) for each in value[:8]] if isinstance(value, list) else value


def damaged_body(text, generator):
    def damage(document):
        value = parsed(document)
        return document if isinstance(value, str) else json.dumps(damaged(value, generator))

    lines = [line[5:] for line in text.split("\n") if line.startswith("data:")]
    return "".join(f"data: {damage(line)}\n\n" for line in lines[:12] + lines[12:][-6:]) or damage(text)


@pytest.mark.parametrize("seed", range(2))
def test_no_shape_of_json_makes_a_decoder_fail(decoded, seed):
    generator = random.Random(seed)
    for row, _ in decoded:
        bodies = {name: damaged_body(row[name], generator) for name in ("request_body", "response_body")}
        for call in TrafficDecoder().take(recorded(row | bodies)):
            assert "decoder failed" not in call.facts.decode_error, (row["url"], bodies)
