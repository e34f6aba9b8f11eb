"""Replays recorded exchanges, and tells what the official SDKs read from the same bytes."""

import json
import re
from urllib.parse import urlsplit

import anthropic
import openai
from openai.lib.streaming.chat import ChatCompletionStreamState

from tests.support.upstream import Reply, ScriptedUpstream

# A route of its own, since the paths of Azure and Groq start like the built-in /openai route.
ROUTE = "recorded"
ROW_HEADER = "x-recorded-row"
_PLACEHOLDER = {"model": "any", "messages": [{"role": "user", "content": "any"}]}
_LEADING_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)


def replaying(rows, cut=lambda body: [body]):
    """An upstream that answers with the row that ROW_HEADER names; `cut` makes a stream's chunks."""

    def answer(received):
        row = rows[int(received.header(ROW_HEADER))]
        body = row["response_body"].encode()
        return Reply(
            cut(body) if row["stream"] else body, row["status"], list(row["response_headers"].items())
        )

    return ScriptedUpstream(answer)


def replay(proxy, rows):
    """Send each row through the proxy, with its number as its category. Gives the bytes received."""
    received = []
    for number, row in enumerate(rows):
        url = urlsplit(row["url"])
        headers = [*row["request_headers"].items(), (ROW_HEADER, number), ("x-driftline-category", number)]
        target = f"/{ROUTE}{url.path}" + "?" * bool(url.query) + url.query
        response = proxy.send(row["method"], target, row["request_body"].encode(), headers)
        received.append((response.status, response.read()))
        response.hang_up()
    return received


class SdkReader:
    def __init__(self, url):
        self._openai = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
        self._anthropic = anthropic.Anthropic(base_url=url, api_key="unused", max_retries=0, timeout=60)

    def read(self, number, row):
        """Text, tool calls and tokens; `failed` for an error; None where neither SDK speaks the format."""
        path, headers = urlsplit(row["url"]).path, {ROW_HEADER: str(number)}
        readers = {"/completions": self._chat, "/responses": self._responses, "/messages": self._messages}
        reader = readers.get(path[path.rfind("/") :])
        try:
            return reader and reader(row["stream"], headers)
        except (openai.APIError, anthropic.APIError):
            return {"failed": True}

    def _chat(self, stream, headers):
        answer = self._openai.chat.completions.create(**_PLACEHOLDER, stream=stream, extra_headers=headers)
        usage = None if stream else answer.usage
        if stream:
            state = ChatCompletionStreamState()
            with answer:
                chunks = list(answer)
            for chunk in chunks:
                usage = chunk.usage or usage
                state.handle_chunk(chunk)
            answer = state.current_completion_snapshot
        message = answer.choices[0].message
        calls = [(call.function.name, call.function.arguments) for call in message.tool_calls or []]
        if message.function_call:
            calls.append((message.function_call.name, message.function_call.arguments))
        text = message.content or message.refusal or (message.audio and message.audio.transcript) or ""
        cached = usage and usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens
        return reading(text, calls, usage and usage.prompt_tokens, cached, usage and usage.completion_tokens)

    def _responses(self, stream, headers):
        answer = self._openai.responses.create(model="any", input="any", stream=stream, extra_headers=headers)
        if stream:
            answer = [event.response for event in answer if hasattr(event, "response")][-1]
        calls = [(item.name, item.arguments) for item in answer.output if item.type == "function_call"]
        searches = [item for item in answer.output if item.type == "tool_search_call"]
        calls += [("tool_search", item.arguments) for item in searches if item.execution == "client"]
        usage = answer.usage
        cached = usage and usage.input_tokens_details and usage.input_tokens_details.cached_tokens
        return reading(
            answer.output_text, calls, usage and usage.input_tokens, cached, usage and usage.output_tokens
        )

    def _messages(self, stream, headers):
        messages, request = (
            self._anthropic.beta.messages,
            {**_PLACEHOLDER, "max_tokens": 1, "extra_headers": headers},
        )
        if stream:
            with messages.stream(**request) as events:
                answer = events.get_final_message()
        else:
            answer = messages.create(**request)
        text = "".join(block.text for block in answer.content if block.type == "text")
        calls = [(block.name, block.input) for block in answer.content if block.type == "tool_use"]
        usage = answer.usage
        cached = usage.cache_read_input_tokens
        whole_input = usage.input_tokens + (cached or 0) + (usage.cache_creation_input_tokens or 0)
        return reading(text, calls, whole_input, cached, usage.output_tokens)


def reading(text, calls, input_tokens, cached_tokens, output_tokens):
    return {
        "text": _LEADING_THOUGHT.sub("", text) if isinstance(text, str) else text,
        "tool_calls": [(name, parsed(arguments)) for name, arguments in calls],
        "input_tokens": input_tokens,
        "cached_tokens": cached_tokens,
        "output_tokens": output_tokens,
    }


def parsed(arguments):
    try:
        return json.loads(arguments or "{}")
    except (ValueError, TypeError):
        return arguments


def as_reading(call):
    """A row of `driftline calls`, in the form that SdkReader gives."""
    if call["error"]:
        return {"failed": True}
    calls = [(each["name"], each["arguments"]) for each in call["tool_calls"]]
    tokens = {name: call[name] for name in ("input_tokens", "cached_tokens", "output_tokens")}
    return {"text": call["text"] or "", "tool_calls": calls, **tokens}


def in_random_pieces(generator):
    """Cuts anywhere, inside characters too."""

    def cut(body):
        ends = sorted(generator.sample(range(len(body) + 1), min(len(body), 20)))
        return [body[start:end] for start, end in zip([0, *ends], [*ends, len(body)], strict=True)]

    return cut
