"""Putting a model's turn together from the pieces that a wire format cuts it into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from driftline_evaluator.model.messages import Message, ToolCall

_THINKING = re.compile(r"\s*<(think|thinking|thought)>(.*?)(?:</\1>|\Z)", re.DOTALL)
# Some chat templates put the opening tag in the prompt. A tag quoted within a sentence is not this.
_CLOSING_ALONE = re.compile(r"(?:\A|\n)</think>|</think>(?:\n|\Z)")
_LONGEST_PREFILL = 60


@dataclass(slots=True, frozen=True)
class TurnPart(Message):
    """An assistant item that is one turn with the parts next to it. Whole messages never merge."""


def join_turns(messages: Iterable[Message]) -> list[Message]:
    """Merge the adjacent assistant items of each reply. Texts are concatenated, as the official SDKs do."""
    joined: list[Message] = []
    parts: list[Message] = []
    for message in messages:
        if type(message) is TurnPart:
            parts.append(message)
            continue
        if parts:
            joined.append(_merge(parts))
            parts = []
        joined.append(message)
    return [*joined, _merge(parts)] if parts else joined


def is_prefill(last: Message) -> bool:
    """A request can end with the first characters of the answer that it wants, such as "{"."""
    return last.role == "assistant" and not last.tool_calls and len(last.text) <= _LONGEST_PREFILL


def reply_text(reply: Iterable[Message]) -> str:
    """The answer as an official SDK reads it."""
    return "".join(message.text for message in reply if message.role == "assistant")


def client_tool_calls(reply: list[Message]) -> list[ToolCall]:
    """The calls left for the client to run: not those that the provider ran within the reply."""
    answered = {message.tool_call_id for message in reply if message.role == "tool"}
    return [call for message in reply for call in message.tool_calls if call.id not in answered]


def without_inline_thinking(message: Message) -> Message:
    """Move a leading <think> block from the text to the reasoning."""
    text = message.text
    if message.role != "assistant" or ("<th" not in text and "</think>" not in text):
        return message
    if found := _THINKING.match(text):
        thought = found[2]
    elif "<think>" not in text and (found := _CLOSING_ALONE.search(text)):
        thought = text[: found.start()]
    else:
        return message
    return replace(message, text=text[found.end() :].lstrip(), reasoning=message.reasoning or thought.strip())


def _merge(parts: list[Message]) -> Message:
    return Message(
        "assistant",
        text="".join(part.text for part in parts),
        reasoning="".join(part.reasoning for part in parts),
        tool_calls=tuple(call for part in parts for call in part.tool_calls),
        attachments=tuple(kind for part in parts for kind in part.attachments),
        mark=parts[0].mark,
    )
