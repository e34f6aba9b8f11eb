"""Conversations in which each tool's soundness and effect are known."""

import json
import random
from datetime import timedelta

from tests.support.seeding import START

FLAKY, SOUND, IDLE, HELPFUL = "find_order", "get_invoice", "get_weather", "check_stock"


def tool_turns(name, result="ok", call_id="c", /, **arguments):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


def planted_conversations(count, seed):
    """FLAKY is much used and fails 40% of the time; SOUND is seldom used and never fails.

    HELPFUL adds 30 points of success. IDLE does nothing, but is mostly used in the easy category.
    """
    draw = random.Random(seed).random
    for number in range(count):
        easy = draw() < 0.5
        chances = {FLAKY: 0.8, SOUND: 0.08, IDLE: 0.7 if easy else 0.15, HELPFUL: 0.4}
        used = [name for name, chance in chances.items() if draw() < chance]
        messages = [{"role": "user", "content": f"Where is my order {number}?"}]
        for name in used:
            result = "Error: timed out" if name == FLAKY and draw() < 0.4 else "ok"
            messages += tool_turns(f"mcp__shop__{name}", result, name, order=number)
        messages.append({"role": "assistant", "content": "It ships tomorrow."})
        success = draw() < (0.65 if easy else 0.2) + 0.3 * (HELPFUL in used)
        if not success and draw() < 0.6:
            messages.append({"role": "user", "content": "That's wrong, I asked about a different order."})
            messages.append({"role": "assistant", "content": "Sorry, I cannot find it."})
        yield {
            "id": number,
            "app": "shop",
            "time": (START + timedelta(minutes=number)).isoformat(),
            "category": "easy" if easy else "hard",
            "success": success,
            "messages": messages,
        }
