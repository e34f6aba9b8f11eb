import pytest

from driftline_evaluator.decode.mcp.pairing import GIVE_UP_SECONDS, SHOW_AFTER_SECONDS
from driftline_evaluator.decode.registry import read_tools
from driftline_evaluator.decode.traffic import TrafficDecoder
from driftline_proxy.capture import ChannelEnd, Ending, Transport
from tests.support.wire import (
    START,
    as_bytes,
    decode,
    exchange,
    frame,
    opening,
    rpc,
    sse,
    tool_request,
    tool_result,
)

URL = "https://tools.example/mcp"
SESSION = {"mcp-session-id": "s1", "mcp-protocol-version": "2025-11-25"}
STDIO = opening("stdio:shop", "STDIO", upstream="shop")
STDIO_END = ChannelEnd(STDIO, Transport.STDIO, START + 9, Ending.COMPLETE)


def take(*items, decoder=None):
    """The last form of each call."""
    decoder = decoder or TrafficDecoder()
    return list({call.facts.id: call for item in items for call in decoder.take(item)}.values())


def dialogue(*lines):
    return [frame(STDIO, side == ">", message, after=second) for second, (side, message) in enumerate(lines)]


def cancel(request_id):
    return rpc(method="notifications/cancelled", params={"requestId": request_id})


def test_tool_call_and_its_result():
    (call,) = take(*dialogue((">", tool_request(1, text="你好")), ("<", tool_result(1, "你好"))))
    facts, (asked,), (result,) = call.facts, call.messages, call.reply
    assert (facts.kind, facts.provider, facts.tool, facts.source) == ("mcp", "shop", "echo", "stdio")
    assert (facts.error, facts.duration_ms, asked.tool_calls[0].arguments) == ("", 1000, '{"text":"你好"}')
    assert (result.role, result.text, result.tool_call_id) == ("tool", "你好", asked.tool_calls[0].id)


def test_tool_failure_is_distinct_from_a_protocol_error():
    failed = decode(URL, tool_request(1), tool_result(1, "no stock", isError=True), headers=SESSION).facts
    refused = decode(URL, tool_request(1), rpc(1, error={"code": -32602, "message": "Unknown tool"})).facts
    assert (failed.status, failed.error, failed.error_type, failed.session_key) == (
        200,
        "no stock",
        "tool_error",
        "",
    )
    assert (refused.error, refused.error_type) == ("Unknown tool", "protocol_error")


def test_expired_session_and_unnamed_error():
    facts = decode(URL, tool_request(1), "Session not found", status=404, headers=SESSION).facts
    assert (facts.error, facts.error_type, facts.ending) == (
        "Session not found",
        "protocol_error",
        "complete",
    )
    assert decode(URL, tool_request(1), rpc(error={"message": "Parse error"})).facts.error == "Parse error"


def test_schemas_are_kept():
    tool = {"name": "echo", "description": "Say it", "inputSchema": {"type": "object"}}
    call = decode(URL, rpc(1, "tools/list"), sse("ping", rpc(1, result={"tools": [tool]})))
    assert call.tools == read_tools("mcp", call.request.tools)
    assert (call.tools[0].name, call.tools[0].schema) == ("echo", {"type": "object"})


def test_a_notification_expects_no_answer():
    decoder = TrafficDecoder()
    lines = dialogue(
        (">", rpc(method="notifications/initialized")), ("<", rpc(method="notifications/progress"))
    )
    (call,) = take(*lines, decoder=decoder)
    assert (call.facts.ending, list(decoder.held()), decoder.take(STDIO_END)) == ("complete", [], [])


def test_ids_pair_by_direction_and_type():
    calls = take(
        *dialogue(
            (">", tool_request(1)),
            (">", tool_request("1")),
            ("<", rpc(1, "roots/list")),
            (">", rpc(1, result={"roots": []})),
            ("<", tool_result("1", "text id")),
            ("<", tool_result(1, "number id")),
        )
    )
    assert [(call.facts.operation, call.facts.duration_ms) for call in calls] == [
        ("roots/list", 1000),
        ("tools/call", 3000),
        ("tools/call", 5000),
    ]


def test_batch():
    calls = take(
        exchange(
            URL,
            [tool_request(1), tool_request(2), tool_request(3)],
            [tool_result(2, "b"), tool_result(1, "a")],
        )
    )
    assert [
        (call.request.envelope["id"], [each.text for each in call.reply], call.facts.ending) for call in calls
    ] == [
        (2, ["b"], "complete"),
        (1, ["a"], "complete"),
        (3, [], "unanswered"),
    ]


def test_cancelled_and_never_answered():
    lines = dialogue(
        (">", tool_request(1)), (">", tool_request(2)), (">", cancel(1)), ("<", tool_result(1, "late"))
    )
    endings = [call.facts.ending for call in take(*lines, STDIO_END) if call.facts.tool]
    assert endings == ["cancelled", "unanswered"]


def test_a_long_wait_shows_as_unanswered_and_a_late_answer_corrects_it():
    decoder, (request, answer) = (
        TrafficDecoder(),
        dialogue((">", tool_request(1)), ("<", tool_result(1, "ok"))),
    )
    assert decoder.take(request) == decoder.overdue(START + 1) == []
    (shown,) = decoder.overdue(START + SHOW_AFTER_SECONDS + 1)
    assert (shown.facts.ending, list(decoder.held())) == ("unanswered", [request.id])
    (answered,) = decoder.take(answer)
    assert (answered.facts.id, answered.facts.time, answered.facts.ending) == (
        request.id,
        shown.facts.time,
        "complete",
    )
    decoder.take(request)
    decoder.overdue(START + GIVE_UP_SECONDS + 1)
    assert not list(decoder.held())


@pytest.mark.parametrize(("version", "ending"), [("2025-11-25", "cut_off"), ("2026-07-28", "cancelled")])
def test_hanging_up_cancels_only_in_the_stateless_version(version, ending):
    headers = {"mcp-protocol-version": version}
    assert (
        decode(URL, tool_request(1), b"", headers=headers, ending=Ending.CLIENT_LEFT).facts.ending == ending
    )


@pytest.mark.parametrize("order", [1, -1])
def test_cancellation_over_http_in_either_order(order):
    asked = exchange(URL, tool_request(4), b"", headers=SESSION, ending=Ending.CLIENT_LEFT)
    cancelled = exchange(URL, cancel(4), b"", status=202, headers=SESSION)
    assert [call.facts.ending for call in take(*[asked, cancelled][::order]) if call.facts.tool] == [
        "cancelled"
    ]


def test_answer_on_a_resumed_stream():
    broken = exchange(
        URL, tool_request(4), b"id: 1\ndata:\n\n", headers=SESSION, ending=Ending.UPSTREAM_BROKE
    )
    resumed = frame(opening(URL, "GET", SESSION), False, sse(tool_result(4, "ok")), Transport.EVENT_STREAM)
    (call,) = take(broken, resumed)
    assert (call.facts.ending, call.facts.error, call.reply[0].text) == ("complete", "", "ok")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("endpoint", ["/messages/?session_id={}", "/message/{}"])
def test_legacy_sse_pairs_each_session_in_either_order(order, endpoint):
    items = []
    for session in "ab":
        stream, target = opening("https://tools.example/sse", "GET"), endpoint.format(session)
        post = exchange(
            f"https://tools.example/prefix{target}", tool_request(1, text=session), "Accepted", status=202
        )
        answer = frame(stream, False, sse(tool_result(1, session)), Transport.EVENT_STREAM)
        items.append(
            [
                frame(stream, False, f"event: endpoint\ndata: {target}", Transport.EVENT_STREAM),
                *[post, answer][::order],
            ]
        )
    calls = take(*(item for pair in zip(*items, strict=True) for item in pair))
    assert [(call.request.envelope["params"]["arguments"]["text"], call.reply[0].text) for call in calls] == [
        ("a", "a"),
        ("b", "b"),
    ]
    assert "session_id" not in calls[0].facts.url


def test_interim_results_and_tasks():
    interim = decode(URL, tool_request(1), rpc(1, result={"resultType": "input_required"}))
    assert (interim.facts.finish_reason, interim.reply) == ("input_required", [])
    calls = take(
        *dialogue(
            (">", tool_request(1)),
            ("<", rpc(1, result={"task": {"taskId": "t"}})),
            (">", rpc(2, "tasks/result", params={"taskId": "t"})),
            ("<", tool_result(2, "done")),
        )
    )
    assert (calls[0].facts.tool, calls[0].reply[0].text, calls[0].facts.duration_ms) == ("echo", "done", 3000)


def test_truncated_answer_still_pairs_and_a_stray_line_is_kept_raw():
    cut = frame(STDIO, False, as_bytes(tool_result(1, "x" * 500))[:200], truncated=True)
    stray, call = take(*dialogue((">", tool_request(1)), ("<", "Server started")), cut)
    assert (stray.facts.kind, stray.raw["response"]) == ("other", "Server started")
    assert (call.facts.truncated, call.facts.ending, call.reply[0].text[:3]) == (True, "complete", "xxx")
