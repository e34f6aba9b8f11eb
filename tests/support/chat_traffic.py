"""Conversations as a proxy would have spooled them."""

from tests.support.wire import chat_answer, exchange, spool

CHAT_URL = "https://api.openai.com/v1/chat/completions"


def chat_exchange(messages, **labels):
    """The last message is the reply. `labels` become x-driftline-* headers."""
    headers = {f"x-driftline-{name}": value for name, value in labels.items()}
    answer = chat_answer(messages[-1]["content"], id=f"chatcmpl-{abs(hash(str(messages)))}")
    return exchange(CHAT_URL, {"model": "gpt-4o", "messages": messages[:-1]}, answer, headers=headers)


def spool_chat(data, messages, **labels):
    spool(data / "spool", [chat_exchange(messages, **labels)])
