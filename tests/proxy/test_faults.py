import http.client
import json
import socket
import struct
import threading

import pytest

from driftline_proxy.capture import Ending
from tests.support.commands import wait_until
from tests.support.proxy import files_holding
from tests.support.upstream import Reply, event, event_reply


def test_a_client_that_hangs_up_cancels_the_upstream_call(proxy, upstream):
    cancelled = threading.Event()

    def then_silence(received):
        yield event("first")
        if received.connection.recv(1) == b"":
            cancelled.set()

    upstream.answer = lambda received: event_reply(then_silence(received))
    response = proxy.send("POST", "/v1/messages", b"{}")
    assert response.readline() == b"data: first\n"
    response.hang_up()

    assert cancelled.wait(60)
    [exchange] = proxy.captured()
    assert (exchange.ending, exchange.response_body) == (Ending.CLIENT_LEFT, event("first"))


def test_a_client_that_leaves_before_any_answer_is_recorded(proxy, upstream):
    upstream.answer = lambda received: received.connection.recv(1)
    with socket.create_connection(("127.0.0.1", proxy.port)) as connection:
        connection.sendall(b"POST /x HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi")
        upstream.next_request()

    [exchange] = proxy.captured()
    assert (exchange.ending, exchange.status, exchange.request_body) == (Ending.CLIENT_LEFT, None, b"hi")


@pytest.mark.parametrize(
    "answer", [event_reply([b"part"], breaks_off=True), b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart"]
)
def test_an_upstream_that_dies_looks_broken_to_the_client(proxy, upstream, answer):
    upstream.answer = lambda received: answer

    with pytest.raises(http.client.IncompleteRead) as broken:
        proxy.send("POST", "/v1/x", b"{}").read()

    assert broken.value.partial == b"part"
    [exchange] = proxy.captured()
    assert (exchange.ending, exchange.response_body) == (Ending.UPSTREAM_BROKE, b"part")


def test_a_reset_breaks_a_body_that_has_no_length(proxy, upstream):
    seen = threading.Event()

    def reset(received):
        received.connection.sendall(b"HTTP/1.1 200 OK\r\n\r\npart")
        seen.wait(60)
        received.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(received.connection.detach())
        raise ConnectionResetError

    upstream.answer = reset
    response = proxy.send("POST", "/v1/x", b"{}")
    assert response.read(4) == b"part"
    seen.set()

    with pytest.raises(http.client.IncompleteRead):
        response.read()
    assert proxy.captured()[0].ending is Ending.UPSTREAM_BROKE


@pytest.mark.parametrize("answer", [b"", b"not http\r\n\r\n"])
def test_an_upstream_that_gives_no_answer_is_not_asked_twice(proxy, upstream, answer):
    proxy.send("GET", "/warm").read()
    upstream.answer = lambda received: answer

    assert proxy.send("GET", "/x").status == 502

    assert upstream.received.qsize() == 2
    assert proxy.captured(2)[1].ending is Ending.UPSTREAM_BROKE


@pytest.mark.parametrize(
    ("path", "has_shape"),
    [
        ("/v1/chat/completions", lambda body: body["error"]["code"] == "upstream_unreachable"),
        ("/v1/messages", lambda body: (body["type"], body["error"]["type"]) == ("error", "api_error")),
        ("/v1beta/models/g:generateContent", lambda body: body["error"]["status"] == "UNAVAILABLE"),
        ("/api/chat", lambda body: "refused" in body["error"]),
        ("/api/v1/services/aigc/text-generation/generation", lambda body: "refused" in body["message"]),
        ("/mcp", lambda body: body["jsonrpc"] == "2.0" and body["error"]["code"] == -32603),
    ],
)
def test_an_unreachable_upstream_gives_a_502_in_the_providers_shape(proxy, path, has_shape):
    response = proxy.send("POST", f"/down{path}?key=query-secret", [b"{", b"}"])

    body = response.read()
    assert response.status == 502 and has_shape(json.loads(body))
    assert "query-secret" not in body.decode() + proxy.log
    [exchange] = proxy.captured()
    assert (exchange.ending, exchange.request_body) == (Ending.UNREACHABLE, b"{}")
    assert exchange.error.endswith("connection refused")


def test_credentials_reach_the_upstream_and_no_file(proxy, upstream):
    secrets = {
        "Authorization": "Bearer hidden-1",
        "X-Api-Key": "hidden-2",
        "Cookie": "id=hidden-3",
        "X-Acme-Thing": "hidden-4",
        "Mcp-Param-Session-Id": "hidden-5",
        "Sec-WebSocket-Protocol": "realtime, openai-insecure-api-key.hidden-6",
        "Referer": "https://ann:hidden-7@app.example/page?code=hidden-8#hidden-9",
    }
    upstream.answer = lambda received: Reply(headers=[("Set-Cookie", "id=hidden-10")])

    response = proxy.send("GET", "/v1/x?key=hidden-11&alt=sse&odd=hidden-12&hidden-13", None, secrets.items())
    proxy.send("GET", "/keyed").read()

    assert response.getheader("Set-Cookie") == "id=hidden-10"
    assert secrets.items() <= dict(upstream.next_request().headers).items()
    assert upstream.next_request().header("authorization") == "Basic YW5uOnVybC1wYXNzd29yZA=="
    assert files_holding(proxy.data, "alt=sse")
    for secret in ("hidden-", "url-password", "url-token", "a1B2c3D4", "YW5uOnVy"):
        assert not files_holding(proxy.data, secret)


def test_a_malformed_request_is_not_quoted_in_the_log(proxy):
    with socket.create_connection(("127.0.0.1", proxy.port), timeout=60) as connection:
        connection.sendall(b"GET /x HTTP/1.1\r\nHost: a\r\nAuthorization : Bearer hidden-key\r\n\r\n")
        assert b" 400 " in connection.recv(1000)
    assert "hidden-key" not in proxy.log


def test_the_data_folder_is_private(proxy, upstream):
    proxy.send("GET", "/x").read()
    paths = [proxy.data, *proxy.data.rglob("*")]
    assert len(paths) >= 5
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_the_counters_reach_the_spool_status(proxy):
    before = proxy.reader.status()
    proxy.send("GET", "/down/x").read()
    proxy.send("GET", "/based/../x").read()

    def counted():
        now = proxy.reader.status()
        return now.unreachable > before.unreachable and now.refused > before.refused

    wait_until(counted, "the counters")
    assert proxy.reader.status().requests > before.requests
