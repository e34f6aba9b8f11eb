from driftline_evaluator.decode.traffic import TrafficDecoder
from driftline_evaluator.decode.turns import reply_text
from driftline_proxy.capture import ChannelEnd, Ending, Transport
from tests.support.wire import START, frame, opening

SOCKET = opening("wss://api.openai.com/v1/responses", "GET", {"originator": "codex_cli_rs", "thread-id": "t"})


def frames(*events):
    return [
        frame(SOCKET, event["type"] == "response.create", event, Transport.WEBSOCKET, after=second)
        for second, event in enumerate(events)
    ]


def create(**fields):
    return {"type": "response.create", "model": "gpt-5", "input": "Go", **fields}


def delta(text, **fields):
    return {"type": "response.output_text.delta", "output_index": 0, "delta": text, **fields}


def completed(response_id, **fields):
    response = {"id": response_id, "output": [], "usage": {"input_tokens": 4, "output_tokens": 1}}
    return {"type": "response.completed", "response": response, **fields}


def test_turns_in_parallel_lanes():
    decoder = TrafficDecoder()
    items = frames(
        create(generate=False),
        completed("r0"),
        create(stream_id="a", previous_response_id="r0"),
        create(stream_id="b"),
        delta("B", stream_id="b"),
        delta("A", stream_id="a"),
        completed("r1", stream_id="a"),
        {
            "type": "error",
            "status": 429,
            "stream_id": "b",
            "error": {"type": "rate_limit", "message": "Slow down"},
        },
    )
    warm_up, first, second = [call for item in items for call in decoder.take(item)]
    facts = first.facts
    assert (warm_up.facts.operation, facts.operation, facts.previous_response_id) == ("warm_up", "chat", "r0")
    assert (reply_text(first.reply), facts.input_tokens, facts.first_token_ms, facts.duration_ms) == (
        "A",
        4,
        3000,
        4000,
    )
    assert (facts.app, facts.session_key, facts.status) == ("codex", "t", 200)
    assert (reply_text(second.reply), second.facts.status, second.facts.error) == ("B", 429, "Slow down")
    assert not list(decoder.held())


def test_an_open_turn_is_held_and_ends_with_its_socket():
    decoder, items = TrafficDecoder(), frames(create(), delta("Par"))
    assert [decoder.take(item) for item in items] == [[], []]
    assert list(decoder.held()) == [item.id for item in items]
    (call,) = decoder.take(ChannelEnd(SOCKET, Transport.WEBSOCKET, START + 5, Ending.CLIENT_LEFT))
    assert (reply_text(call.reply), call.facts.ending) == ("Par", "cut_off")
