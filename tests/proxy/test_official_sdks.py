"""The official OpenAI and Anthropic SDKs, from the wire to the stored calls."""

import json
import threading

import anthropic
import openai
import pytest
from websockets.sync.server import serve

from driftline_evaluator.api.local import LocalApi
from tests.support.commands import free_port, wait_until
from tests.support.proxy import RunningProxy, stored_calls
from tests.support.upstream import ScriptedUpstream, event, event_reply, json_reply

TEXT, ARGUMENTS = "让我查一下。", {"city": "Oslo"}
ASK = {"model": "m", "messages": [{"role": "user", "content": "Weather?"}]}


def chat_answer(stream):
    call = {
        "id": "c1",
        "type": "function",
        "function": {"name": "weather", "arguments": json.dumps(ARGUMENTS)},
    }
    usage = {"prompt_tokens": 12, "completion_tokens": 5, "total_tokens": 17}
    head = {"id": "chatcmpl-1", "model": "m", "created": 1, "object": "chat.completion" + ".chunk" * stream}
    if not stream:
        message = {"role": "assistant", "content": TEXT, "tool_calls": [call]}
        choices = [{"index": 0, "message": message, "finish_reason": "tool_calls"}]
        return json_reply({**head, "choices": choices, "usage": usage})
    deltas = [
        {"role": "assistant"},
        *({"content": each} for each in TEXT),
        {"tool_calls": [{"index": 0, **call}]},
    ]
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": "tool_calls"}]
    chunks = [event({**head, "choices": [{"index": 0, **choice}]}) for choice in choices]
    return event_reply([*chunks, event({**head, "choices": [], "usage": usage}), event("[DONE]")])


def messages_events():
    usage = {"input_tokens": 12, "output_tokens": 1}
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    yield {"type": "message_start", "message": message}
    blocks = [
        ({"type": "text", "text": ""}, {"type": "text_delta", "text": TEXT}),
        (
            {"type": "tool_use", "id": "t1", "name": "weather", "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)},
        ),
    ]
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


def messages_answer(stream):
    if stream:
        return event_reply([event(each, each["type"]) for each in messages_events()])
    content = [
        {"type": "text", "text": TEXT},
        {"type": "tool_use", "id": "t1", "name": "weather", "input": ARGUMENTS},
    ]
    usage = {"input_tokens": 12, "output_tokens": 5}
    message = next(messages_events())["message"]
    return json_reply({**message, "content": content, "stop_reason": "tool_use", "usage": usage})


def provider(received):
    answer = messages_answer if received.target.endswith("/messages") else chat_answer
    return answer(received.json().get("stream", False))


def responses_socket(connection):
    for number, _ in enumerate(connection):
        content = [{"type": "output_text", "text": f"turn {number}", "annotations": []}]
        output = [
            {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}
        ]
        response = {"id": f"resp_{number}", "model": "m", "status": "completed", "output": output}
        connection.send(json.dumps({"type": "response.created", "response": {**response, "output": []}}))
        connection.send(json.dumps({"type": "response.completed", "response": response}))


class Stack:
    def __init__(self, api, url, upstream):
        self.api, self.url, self.upstream = api, url, upstream
        self._seen = set()

    def openai(self, route="openai"):
        return openai.OpenAI(base_url=f"{self.url}/{route}/v1", api_key="sk-test", max_retries=0)

    def anthropic(self, route="anthropic"):
        return anthropic.Anthropic(base_url=f"{self.url}/{route}", api_key="sk-test", max_retries=0)

    def new_calls(self, count=1):
        def unseen():
            calls = [call for call in stored_calls(self.api) if call["id"] not in self._seen]
            return calls if len(calls) >= count else None

        calls = wait_until(unseen, "the calls", seconds=30)
        self._seen.update(call["id"] for call in calls)
        return calls


@pytest.fixture(scope="module")
def running(open_context):
    context = open_context()
    with ScriptedUpstream() as upstream, serve(responses_socket, "127.0.0.1", 0) as sockets:
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        routes = {
            "openai": upstream.url,
            "anthropic": upstream.url,
            "sockets": f"http://127.0.0.1:{sockets.socket.getsockname()[1]}",
            "down": f"http://127.0.0.1:{free_port()}",
        }
        flags = [f"--upstream={name}={url}" for name, url in routes.items()]
        with RunningProxy(context.settings.data, *flags) as proxy:
            yield Stack(LocalApi(context), proxy.url, upstream)
    context.close()


@pytest.fixture
def stack(running):
    running.upstream.answer = provider
    return running


def check_record(stack, stream):
    [call] = stack.new_calls()
    assert (call["kind"], call["stream"], call["ending"], call["text"]) == ("llm", stream, "complete", TEXT)
    assert (call["input_tokens"], call["output_tokens"]) == (12, 5)
    assert [(each["name"], each["arguments"]) for each in call["tool_calls"]] == [("weather", ARGUMENTS)]


@pytest.mark.parametrize("stream", [False, True])
def test_openai_chat(stack, stream):
    completions = stack.openai().chat.completions
    if stream:
        with completions.stream(**ASK) as events:
            answer = events.get_final_completion()
    else:
        answer = completions.create(**ASK)

    message = answer.choices[0].message
    assert (message.content, json.loads(message.tool_calls[0].function.arguments)) == (TEXT, ARGUMENTS)
    check_record(stack, stream)


@pytest.mark.parametrize("stream", [False, True])
def test_anthropic_messages(stack, stream):
    messages = stack.anthropic().messages
    if stream:
        with messages.stream(**ASK, max_tokens=9) as events:
            answer = events.get_final_message()
    else:
        answer = messages.create(**ASK, max_tokens=9)

    assert (answer.content[0].text, answer.content[1].input) == (TEXT, ARGUMENTS)
    check_record(stack, stream)


def stalling(chunks):
    def answer(received):
        def body():
            yield from chunks
            received.connection.recv(1)

        return event_reply(body())

    return answer


def test_a_client_that_hangs_up_at_done_got_a_whole_reply(stack):
    stack.upstream.answer = stalling(chat_answer(stream=True).body)
    with stack.openai().chat.completions.create(**ASK, stream=True) as chunks:
        assert next(chunk for chunk in chunks if chunk.usage)
    check_record(stack, stream=True)


def test_a_stream_that_the_client_leaves_is_stored_as_cut_off(stack):
    stack.upstream.answer = stalling(messages_answer(stream=True).body[:3])
    with stack.anthropic().messages.stream(**ASK, max_tokens=9) as events:
        assert next(iter(events.text_stream)) == TEXT

    [call] = stack.new_calls()
    assert (call["ending"], call["text"], call["input_tokens"]) == ("cut_off", TEXT, 12)


def test_an_error_inside_a_200_reaches_the_client_and_the_record(stack):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    stack.upstream.answer = lambda received: event_reply([event(error, "error")])
    with pytest.raises(anthropic.APIStatusError, match="Overloaded"):
        list(stack.anthropic().messages.create(**ASK, max_tokens=9, stream=True))

    [call] = stack.new_calls()
    assert (call["status"], call["error_type"]) == (200, "overloaded_error")


def test_both_sdks_read_the_proxys_502(stack):
    with pytest.raises(openai.InternalServerError) as refused:
        stack.openai("down").chat.completions.create(**ASK)
    assert refused.value.code == "upstream_unreachable"
    with pytest.raises(anthropic.InternalServerError, match="cannot be reached"):
        stack.anthropic("down").messages.create(**ASK, max_tokens=9)

    assert [(call["status"], "refused" in call["error"]) for call in stack.new_calls(2)] == [(502, True)] * 2


def test_responses_turns_on_a_websocket_are_stored_while_it_is_open(stack):
    client = stack.openai("sockets")
    client.websocket_base_url = f"{stack.url}/sockets/v1".replace("http", "ws")
    with client.responses.connect() as connection:
        for number in range(2):
            connection.send({"type": "response.create", "model": "m", "input": f"question {number}"})
            assert [connection.recv().type for _ in range(2)] == ["response.created", "response.completed"]
            assert [call["text"] for call in stack.new_calls()] == [f"turn {number}"]
