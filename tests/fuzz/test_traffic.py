"""The spool, and what is decoded from it. The decoder's own safety net counts as a fall."""

import gzip
import json

import pytest

from driftline_evaluator.decode.traffic import TrafficDecoder
from driftline_evaluator.pipeline.runner import Pipeline
from driftline_proxy.capture import ChannelEnd, Ending, Exchange, Transport
from driftline_proxy.spool.reader import SpoolReader
from tests.fuzz.mutation import generator, mutate_bytes, mutate_json, survives
from tests.fuzz.traffic_samples import RESPONSE_EVENTS, SAMPLES, SCHEMA
from tests.support import wire
from tests.support.wire import as_bytes, exchange, frame, rpc, sse, tool_request, tool_result

pytestmark = pytest.mark.slow

MCP_DIALOGUE = [
    rpc(0, "initialize", params={"protocolVersion": "2025-11-25", "clientInfo": {"name": "c"}}),
    rpc(0, result={"protocolVersion": "2025-11-25", "serverInfo": {"name": "s", "version": "1"}}),
    rpc("a", "tools/list"),
    rpc("a", result={"tools": [{"name": "echo", "description": "d", "inputSchema": SCHEMA}]}),
    tool_request(1, text="你好"),
    tool_result(1, "你好", isError=False, structuredContent={"a": 1}),
    rpc(2, "resources/read", params={"uri": "file:///a", "_meta": {"progressToken": 1}}),
    [rpc(2, error={"code": -32602, "message": "No"})],
    rpc(method="notifications/cancelled", params={"requestId": 3}),
]


class BareDecoder(TrafficDecoder):
    def keep_raw(self, item, cause):
        if cause:
            raise
        return super().keep_raw(item, cause)


def decode_all(items):
    decoder = BareDecoder()
    return [call for item in items for call in decoder.take(item)] + decoder.overdue(wire.START + 10**6)


def damaged_exchanges(dialect, count):
    rng = generator(dialect)
    url, *sample = SAMPLES[dialect]
    for _ in range(count):
        request, whole, events = _parts(rng, sample)
        lines = b"\n".join(map(as_bytes, events))
        body = rng.choice([as_bytes(whole), sse(*events), sse(*events, "[DONE]"), lines, as_bytes(events)])
        packed = rng.random() < 0.1
        bodies = [as_bytes(request), gzip.compress(body, mtime=0) if packed else body]
        yield exchange(
            url,
            *(mutate_bytes(rng, each) if rng.random() < 0.15 else each for each in bodies),
            status=rng.choice([200] * 9 + [429]),
            response_headers={"content-encoding": "gzip"} if packed else {},
            ending=rng.choice([Ending.COMPLETE] * 20 + list(Ending)),
        )


def _parts(rng, sample):
    return [mutate_json(rng, part) if rng.random() < 0.6 else part for part in sample]


@pytest.mark.parametrize("dialect", SAMPLES)
def test_a_damaged_exchange_is_one_call(dialect):
    url, request, whole, _ = SAMPLES[dialect]
    facts = wire.decode(url, request, whole).facts
    assert (facts.dialect, facts.decode_error) == (dialect, "")

    def decode(item):
        assert len(decode_all([item])) == 1

    survives(decode, damaged_exchanges(dialect, 1500), refusal=())


def test_damaged_exchanges_pass_the_whole_pipeline(context, api, caplog):
    damaged = [each for dialect in SAMPLES for each in damaged_exchanges(dialect, 150)]
    good = exchange(wire.CHAT, wire.QUESTION, wire.chat_answer("Hi"), headers={"x-driftline-app": "good"})
    wire.spool(context.settings.spool_folder, [*damaged, good])
    context.shared(Pipeline).catch_up()
    assert len(wire.stored_calls(api)) == len(damaged) + 1
    assert len(api.get("tasks", app="good")["tasks"]) == 1
    assert not api.get("pipeline/status")["failed_sessions"]
    assert not caplog.messages


@pytest.mark.parametrize("transport", Transport)
def test_a_good_mcp_call_is_read_behind_damaged_frames(transport):
    rng = generator(transport)

    def decode(messages):
        channel = wire.opening("https://tools.example/mcp", "GET")
        lines = [
            mutate_bytes(rng, as_bytes(each)) if rng.random() < 0.1 else as_bytes(each) for each in messages
        ]
        lines += [as_bytes(tool_request("last", "good")), as_bytes(tool_result("last", "fine"))]
        prefix = b"data: " * (transport is Transport.EVENT_STREAM)
        frames = [frame(channel, b'"method"' in line, prefix + line, transport) for line in lines]
        calls = decode_all([*frames, ChannelEnd(channel, transport, wire.START + 9, Ending.COMPLETE)])
        assert [call.reply[0].text for call in calls if call.facts.tool == "good"] == ["fine"]

    survives(decode, (mutate_json(rng, MCP_DIALOGUE) for _ in range(700)), refusal=())


def test_damaged_mcp_over_http():
    rng = generator("mcp over http")

    def decode(messages):
        pairs = zip(messages[::2], messages[1::2], strict=False)
        decode_all(
            exchange(
                "https://tools.example/mcp",
                asked,
                rng.choice([as_bytes, sse])(answer),
                headers={"mcp-session-id": "s"},
            )
            for asked, answer in pairs
        )

    survives(decode, (mutate_json(rng, MCP_DIALOGUE) for _ in range(700)), refusal=())


def test_damaged_responses_over_a_websocket():
    rng = generator("websocket")
    turn = [{"type": "response.create", **SAMPLES["openai-responses"][1]}, *RESPONSE_EVENTS]

    def decode(events):
        channel = wire.opening(wire.RESPONSES, "GET")
        frames = [
            frame(channel, not place, json.dumps(event), Transport.WEBSOCKET)
            for place, event in enumerate(events)
        ]
        decode_all([*frames, ChannelEnd(channel, Transport.WEBSOCKET, wire.START + 9, Ending.COMPLETE)])

    survives(decode, (mutate_json(rng, turn) for _ in range(700)), refusal=())


def test_a_damaged_segment_invents_nothing_and_blocks_nothing(tmp_path):
    rng = generator("spool")
    sent = [exchange(wire.CHAT, f"question {number}", f"answer {number}") for number in range(6)]
    whole = {(each.request_body, each.response_body) for each in sent}

    def read(number):
        folder = tmp_path / str(number)
        wire.spool(folder, sent[:-1])
        segment = max(
            (file for file in folder.rglob("*") if file.is_file()), key=lambda file: file.stat().st_size
        )
        segment.write_bytes(mutate_bytes(rng, segment.read_bytes()))
        wire.spool(folder, sent[-1:])
        reader, found = SpoolReader(folder), []
        while items := reader.poll(100):
            found += [item for item in items if isinstance(item, Exchange) and item.ending is Ending.COMPLETE]
            reader.commit()
        assert {each.response_body for each in found} <= {answer for _, answer in whole}
        assert {
            (each.request_body, each.response_body) for each in found if not each.request_truncated
        } <= whole
        assert sent[-1].response_body in [each.response_body for each in found]
        assert not SpoolReader(folder).poll(100)

    survives(read, range(200), refusal=())
