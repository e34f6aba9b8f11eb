"""A system under test on a loopback socket."""

import json
from http.server import BaseHTTPRequestHandler

from tests.support.scripted_server import ScriptedServer


def last_question(body):
    return next(message["content"] for message in reversed(body["messages"]) if message["role"] == "user")


class ScriptedTarget(ScriptedServer):
    """`script(body)` returns an answer, a chat message, or (status, body) for any other reply."""

    def __init__(self, script):
        self.script = script
        self.bodies, self.headers = [], []
        super().__init__(_Handler)

    @property
    def variables(self):
        return {"DRIFTLINE_TARGET_URL": self.url, "DRIFTLINE_TARGET_MODEL": "m"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        target = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        target.bodies.append(body)
        target.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = target.script(body) if self.path.startswith("/v1") else (404, {})
        if not isinstance(reply, tuple):
            message = {"role": "assistant", "content": reply} if isinstance(reply, str) else reply
            reply = (200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        payload = json.dumps(reply[1]).encode()
        self.send_response(reply[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass
