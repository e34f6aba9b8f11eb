"""Messages to and from OpenAI chat form, which is also how Driftline stores messages of its own making.

A stored reply therefore often equals the message that the client sends back, and is kept once.
"""

from typing import Any

import orjson

from driftline_evaluator.model.messages import Json, Mark, Message, Role, ToolCall

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
_MARKS = {mark.value: mark for mark in Mark}
_TEXT_FIELDS = ("text", "refusal")


def to_chat(message: Message) -> Json:
    """The fields that an OpenAI-compatible endpoint accepts."""
    chat: Json = {"role": message.role, "content": message.text}
    if message.tool_calls:
        chat["content"] = message.text or None
        chat["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    if message.tool_call_id:
        chat["tool_call_id"] = message.tool_call_id
    return chat


def to_stored(message: Message) -> Json:
    """Everything but the time, which would keep equal messages apart."""
    chat = to_chat(message)
    if message.name:
        chat["name"] = message.name
    if message.reasoning:
        chat["reasoning_content"] = message.reasoning
    if message.is_error is not None:
        chat["is_error"] = message.is_error
    if message.attachments:
        chat["driftline_attachments"] = list(message.attachments)
    if message.mark:
        chat["driftline_mark"] = message.mark.value
    if message.superseded:
        chat["driftline_superseded"] = True
    return chat


def from_chat(chat: Json) -> Message:
    """Read one chat message, or a stored one. Raises ValueError when it has no known role."""
    role = _ROLES.get(str(chat.get("role")).lower())
    if role is None:
        raise ValueError(f"role is {chat.get('role')!r}; expected system, user, assistant or tool")
    content = chat.get("content")
    text, attachments = (content, ()) if isinstance(content, str) else _read_parts(content)
    is_error = chat.get("is_error")
    return Message(
        role=role,
        text=text or _string(chat.get("refusal")),
        reasoning=_string(chat.get("reasoning_content") or chat.get("reasoning")),
        tool_calls=_read_tool_calls(chat) if role == "assistant" else (),
        tool_call_id=_string(chat.get("tool_call_id")),
        name=_string(chat.get("name")),
        is_error=is_error if isinstance(is_error, bool) else None,
        attachments=attachments or _strings(chat.get("driftline_attachments")),
        mark=_MARKS.get(_string(chat.get("driftline_mark"))),
        superseded=chat.get("driftline_superseded") is True,
    )


def arguments_text(arguments: Any) -> str:
    """Tool arguments as JSON text, whether the provider sent text or an object."""
    if isinstance(arguments, str):
        return arguments
    return "" if arguments is None else orjson.dumps(arguments).decode()


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _strings(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()


def _read_parts(content: Any) -> tuple[str, tuple[str, ...]]:
    if not isinstance(content, list):
        return arguments_text(content), ()
    texts: list[str] = []
    attachments: list[str] = []
    for part in content:
        if not isinstance(part, dict):
            texts.append(str(part))
        elif field := next((name for name in _TEXT_FIELDS if isinstance(part.get(name), str)), None):
            texts.append(part[field])
        elif part.get("type") != "thinking":
            attachments.append(str(part.get("type", "unknown")))
    return "\n".join(texts), tuple(attachments)


def _read_tool_calls(chat: Json) -> tuple[ToolCall, ...]:
    listed = chat.get("tool_calls") or ([chat["function_call"]] if chat.get("function_call") else [])
    if not isinstance(listed, list) or not all(isinstance(call, dict) for call in listed):
        raise ValueError("tool_calls is not a list of objects")
    calls = []
    for call in listed:
        body = call.get("function") or call.get("custom") or call
        if not isinstance(body, dict):
            raise ValueError("a tool call's function is not an object")
        arguments = arguments_text(body.get("arguments", body.get("input")))
        calls.append(ToolCall(_string(call.get("id")), _string(body.get("name")), arguments))
    return tuple(calls)
