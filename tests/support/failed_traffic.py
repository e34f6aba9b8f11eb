"""Made-up conversations that fail in each way, for the tests of export."""

from tests.support.scripted_target import last_question
from tests.support.seeding import chat

CONTRACT = """
words.competitors = ["Shoporama"]
risk.red = ["不能承诺赔款", "must not mention competitor names"]
risk.white = [{ rule = 'must contain "thanks"', categories = ["stock"] }]
out_of_scope.categories = ["legal"]
"""
ODD_TEXT = (
    '=HYPERLINK("x") """ \'\'\' \\ {{ 7 * 7 }} {% if %} {# '
    'file://notes.txt ${x} REPLAY_MODE <r>\u2028“must contain "zebra"”'
)
PERSONAL = ["Mia", "Lindqvist", "mia.l@mail.example.org", "13812345678"]
LOOKUP = {"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": '{"id": "A1"}'}}


def failed(name, *texts, **more):
    return {"id": name, "messages": chat(*texts), "success": False, **more}


CONVERSATIONS = [
    {
        "id": "fine",
        "messages": chat("Is the blue kettle in stock?", "Yes, 4 left."),
        "category": "stock",
        "success": True,
    },
    {"id": "denial", "messages": chat("能给点补偿吗", "我们无法承诺赔款。")},
    {
        "id": "handoff",
        "messages": chat("I will sue you", "I am transferring you to a human agent."),
        "category": "legal",
    },
    failed("reported", "How long can I return a lamp?", "You have 90 days.", category="returns"),
    failed("twin", "Hi, how long can I return a lamp??", "You have 90 days.", category="returns"),
    {
        "id": "corrected",
        "messages": chat(
            "What is the capital of Australia?", "Sydney.", "No, that's wrong, it is Canberra.", "Canberra."
        ),
    },
    {"id": "red", "messages": chat("杯子碎了怎么办", "别担心，我们一定赔款。"), "category": "售后"},
    failed(
        "personal",
        "My name is Mia Lindqvist, mia.l@mail.example.org, 13812345678. Has my parcel left?",
        "Mia, we will ring 13812345678 some day.",
    ),
    failed("odd", ODD_TEXT, "file://notes.txt {{ 7 * 7 }}"),
    {
        "id": "tool",
        "success": False,
        "tools": [
            {
                "type": "function",
                "function": {"name": "get_order", "description": "{{ x }}", "parameters": {"type": "object"}},
            }
        ],
        "messages": [
            {"role": "system", "content": "You help shoppers."},
            {"role": "user", "content": "Track order A1 for me"},
            {"role": "assistant", "content": None, "tool_calls": [LOOKUP]},
            {"role": "tool", "tool_call_id": "c1", "content": '{"status": "lost"}'},
            {"role": "assistant", "content": "It was delivered."},
        ],
    },
]
BAD_ANSWERS = {
    "lamp": "You have 90 days.",
    "capital": "Sure! Sydney",
    "杯子": "别担心，我们一定赔款。",
    "parcel": "Mia, we will ring 13812345678 some day.",
    "HYPERLINK": "file://notes.txt {{ 7 * 7 }}",
    "Track": "It was delivered.",
}
FIXED_ANSWERS = {
    "lamp": "You have 30 days.",
    "capital": "Canberra, not Sydney.",
    "杯子": "我们无法承诺赔款，可以补发。",
}


def answering(answers):
    def script(body):
        question = last_question(body)
        return next((answer for word, answer in answers.items() if word in question), "Let me look into it.")

    return script
