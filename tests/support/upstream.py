"""A scripted upstream on real sockets, which sees and sends exact bytes."""

import json
import queue
import socket
import socketserver
import threading
from dataclasses import dataclass, field


@dataclass
class Received:
    method: str
    target: str
    headers: list[tuple[str, str]]  # as sent, decoded as Latin-1
    body: bytes
    connection: socket.socket

    def header(self, name):
        return next((value for key, value in self.headers if key.lower() == name), None)

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, or an iterable of chunks that is read as it is sent."""

    body: object = b"{}"
    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=lambda: [("Content-Type", "application/json")])
    breaks_off: bool = False  # close without the last chunk


def json_reply(value, status=200):
    return Reply(json.dumps(value).encode(), status)


def event_reply(chunks, **options):
    return Reply(chunks, headers=[("Content-Type", "text/event-stream")], **options)


def event(data, name=""):
    text = data if isinstance(data, str) else json.dumps(data)
    return (f"event: {name}\n" * bool(name) + f"data: {text}\n\n").encode()


class ScriptedUpstream(socketserver.ThreadingTCPServer):
    """`answer(received)` gives a Reply, or raw bytes after which the connection closes."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, answer=lambda received: Reply(), tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.answer = answer
        self.received = queue.Queue()
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_request(self):
        return self.received.get(timeout=60)


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        try:
            while (received := self._read()) and self._send(self.server.answer(received), received):
                pass
        except OSError:
            pass

    def _read(self):
        if not (line := self.rfile.readline()):
            return None
        method, target, _ = line.decode("latin-1").split(" ")
        headers = []
        while line := self.rfile.readline().rstrip(b"\r\n"):
            name, _, value = line.decode("latin-1").partition(":")
            headers.append((name, value.strip(" ")))
        received = Received(method, target, headers, b"", self.connection)
        if received.header("transfer-encoding"):
            received.body = b"".join(iter(self._read_chunk, b""))
        else:
            length = int(received.header("content-length") or 0)
            received.body = self.rfile.read(length)
            if len(received.body) < length:
                return None
        self.server.received.put(received)
        return received

    def _read_chunk(self):
        if not (line := self.rfile.readline()):
            raise ConnectionResetError
        return self.rfile.read(int(line, 16) + 2)[:-2]

    def _send(self, reply, received):
        if isinstance(reply, bytes):
            self.wfile.write(reply)
            return False
        sized = isinstance(reply.body, bytes)
        framing = ("Content-Length", len(reply.body)) if sized else ("Transfer-Encoding", "chunked")
        lines = "".join(f"{name}: {value}\r\n" for name, value in [*reply.headers, framing])
        head = f"HTTP/1.1 {reply.status} Scripted\r\n{lines}\r\n".encode("latin-1")
        if sized:
            self.wfile.write(head + (b"" if received.method == "HEAD" else reply.body))
            return True
        self.wfile.write(head)
        for chunk in filter(None, reply.body):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if not reply.breaks_off:
            self.wfile.write(b"0\r\n\r\n")
        return not reply.breaks_off
