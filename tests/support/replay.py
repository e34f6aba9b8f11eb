"""Replays recorded agent runs call by call through a proxy, interleaved and with no ids."""

import http.client
import json
import random
from collections import Counter, defaultdict
from hashlib import blake2b
from urllib.parse import urlsplit

from tests.support.upstream import Reply

RUN_FILES = ["tau1-airline", "tau2-airline", "tau2-retail", "tau2-telecom"]


class Replay:
    """Pass `answer` to a ScriptedUpstream, then `send` to the proxy in front of it."""

    def __init__(self, runs, at_once=50, seed=1):
        self.runs = runs
        self.wire_bytes = 0
        self._at_once = at_once
        self._random = random.Random(seed)
        self._reply = b""
        self._contents = {}

    def answer(self, _received):
        return Reply(self._reply)

    def send(self, proxy_url, upstream):
        connection = http.client.HTTPConnection(urlsplit(proxy_url).netloc, timeout=60)
        for run, index in self._interleaved():
            model, messages = self.runs[run]["model"], self.runs[run]["messages"]
            request = json.dumps({"model": model, "messages": messages[:index]}).encode()
            response_id = f"chatcmpl-{self._random.getrandbits(128):032x}"
            choice = {"index": 0, "message": messages[index], "finish_reason": "stop"}
            usage = {"prompt_tokens": len(request) // 4, "completion_tokens": len(str(choice)) // 4}
            reply = {
                "id": response_id,
                "object": "chat.completion",
                "model": model,
                "choices": [choice],
                "usage": usage,
            }
            self._reply = json.dumps(reply).encode()
            connection.request("POST", "/v1/chat/completions", request, {"Content-Type": "application/json"})
            assert connection.getresponse().read() == self._reply
            upstream.next_request()
            self.wire_bytes += len(request) + len(self._reply)
            self._contents[response_id] = (
                run,
                blake2b(request + json.dumps(messages[index]).encode()).digest(),
            )
        connection.close()

    def exact_sessions(self, calls):
        """How many runs came out as one session with just their calls. Identical calls may swap."""
        by_run, by_session = defaultdict(list), defaultdict(list)
        for call in calls:
            run, content = self._contents[call["response_id"]]
            by_run[run].append(content)
            by_session[call["session_id"]].append(content)
        wanted, found = (
            Counter(tuple(sorted(each)) for each in groups.values()) for groups in (by_run, by_session)
        )
        return (wanted & found).total()

    def _interleaved(self):
        waiting = [
            [
                (number, index)
                for index, message in enumerate(run["messages"])
                if message["role"] == "assistant"
            ]
            for number, run in enumerate(self.runs)
        ]
        self._random.shuffle(waiting)
        while waiting := [calls for calls in waiting if calls]:
            yield self._random.choice(waiting[: self._at_once]).pop(0)
