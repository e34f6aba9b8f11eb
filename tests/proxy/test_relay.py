import gzip
import json
import random
import socket
import threading

import brotli
import pytest
import zstandard

from driftline_proxy.capture import Ending
from tests.support.upstream import Reply, event, event_reply

MIB = 1024 * 1024


def raw_exchange(proxy, request):
    with socket.create_connection(("127.0.0.1", proxy.port), timeout=60) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_headers_query_and_body_pass_unchanged_both_ways(proxy, upstream):
    sent = [("X-Twice", "1"), ("x-twice", "2"), ("X-Latin", "caf\xe9"), ("Cookie", "a=" + "b" * 20_000)]
    returned = [("Set-Cookie", "a=1"), ("set-cookie", "b=2"), ("X-Latin", "\xff\xfe"), ("Location", "/there")]
    upstream.answer = lambda received: Reply(b"\x00\xffmoved", 307, returned)
    target = "/v1/a%2Fb//c/%7e?x=1&x=2&y=%zz+%20&z"

    response = proxy.send("PATCH", target, b"\xff\x00", sent)

    assert (response.status, response.reason, response.read()) == (307, "Scripted", b"\x00\xffmoved")
    assert response.getheaders() == [*returned, ("Content-Length", "7")]
    received = upstream.next_request()
    assert (received.method, received.target, received.body) == ("PATCH", target, b"\xff\x00")
    assert received.headers == [("Host", f"127.0.0.1:{upstream.port}"), *sent, ("Content-Length", "2")]
    proxy.send("GET", "/again").read()
    assert upstream.next_request().headers == [("Host", f"127.0.0.1:{upstream.port}")]


def test_driftline_headers_are_recorded_and_not_forwarded(proxy, upstream):
    headers = [("X-Driftline-App", "客服".encode()), ("Connection", "x-hop"), ("X-Hop", "1")]
    proxy.send("POST", "/v1/x", b"{}", headers).read()

    assert [name for name, _ in upstream.next_request().headers] == ["Host", "Content-Length"]
    assert ("x-driftline-app", "客服") in proxy.captured()[0].opening.headers


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstandard.compress)]
)
def test_compressed_bodies_stay_compressed(proxy, upstream, encoding, pack):
    question, answer = pack(b'{"q": 1}'), pack(b'{"a": 2}' * 50)
    upstream.answer = lambda received: Reply(answer, headers=[("Content-Encoding", encoding)])

    response = proxy.send("POST", "/v1/x", question, [("Content-Encoding", encoding)])

    assert response.read() == answer
    assert response.getheaders() == [("Content-Encoding", encoding), ("Content-Length", str(len(answer)))]
    assert upstream.next_request().body == question
    [exchange] = proxy.captured()
    assert (exchange.request_body, exchange.response_body) == (question, answer)


def test_a_body_that_is_not_what_its_encoding_says_still_passes(proxy, upstream):
    assert proxy.send("POST", "/v1/x", b"plain", [("Content-Encoding", "gzip")]).status == 200
    assert upstream.next_request().body == b"plain"


def test_each_chunk_is_spooled_and_passed_on_before_the_next_exists(proxy, upstream):
    seen = threading.Semaphore(0)
    chunks = [b"data: \xec", b"\x95\x88\n", b"\n", event({"type": "error"}, "error")]

    def one_at_a_time():
        for chunk in chunks:
            seen.acquire(timeout=60)
            yield chunk

    upstream.answer = lambda received: event_reply(one_at_a_time())
    response = proxy.send("POST", "/v1/messages", b"{}")
    for chunk in chunks:
        seen.release()
        assert response.read(len(chunk)) == chunk
        assert any(chunk in file.read_bytes() for file in (proxy.data / "spool").iterdir())

    assert response.read() == b""
    [exchange] = proxy.captured()
    assert (exchange.ending, exchange.response_body) == (Ending.COMPLETE, b"".join(chunks))
    assert [size for size, _ in exchange.arrivals] == [7, 10, 11, len(exchange.response_body)]


@pytest.mark.parametrize("chunked", [False, True])
def test_bodies_past_the_limit_are_forwarded_whole_and_recorded_as_truncated(proxy, upstream, chunked):
    body = random.Random(1).randbytes(5 * MIB)
    upstream.answer = lambda received: Reply([received.body] if chunked else received.body)

    assert proxy.send("PUT", "/file", [body[:9], body[9:]] if chunked else body).read() == body

    [exchange] = proxy.captured()
    assert exchange.request_truncated and exchange.response_truncated
    assert exchange.request_body == exchange.response_body == body[: 2 * MIB]
    assert exchange.ending is Ending.COMPLETE


def test_a_body_of_exactly_the_limit_is_whole(proxy, upstream):
    proxy.send("PUT", "/file", bytes(2 * MIB)).read()
    [exchange] = proxy.captured()
    assert (len(exchange.request_body), exchange.request_truncated) == (2 * MIB, False)


def test_one_connection_carries_answers_with_and_without_bodies(proxy, upstream):
    answers = {
        "/none": b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n",
        "/close": b"HTTP/1.0 200 OK\r\n\r\nold",
    }
    upstream.answer = lambda received: answers.get(received.target, Reply(b"body"))
    requests = ["HEAD /head", "DELETE /none", "GET /close", "GET /last"]
    lines = [f"{request} HTTP/1.1\r\nHost: a\r\n" for request in requests]

    answer = raw_exchange(proxy, ("\r\n".join(lines) + "Connection: close\r\n\r\n").encode())

    head = b"HTTP/1.1 200 Scripted\r\nContent-Type: application/json\r\nContent-Length: 4\r\n"
    assert answer == (
        head + b"\r\nHTTP/1.1 204 No Content\r\n\r\n"
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nold\r\n0\r\n\r\n"
        + head
        + b"Connection: close\r\n\r\nbody"
    )


def test_an_http_1_0_client_gets_a_stream_without_chunks(proxy, upstream):
    upstream.answer = lambda received: event_reply([b"a", b"b"])
    assert raw_exchange(proxy, b"POST /x HTTP/1.0\r\n\r\n").endswith(b"Connection: close\r\n\r\nab")


def test_a_client_that_expects_100_continue_is_told_to_go_on(proxy, upstream):
    with socket.create_connection(("127.0.0.1", proxy.port), timeout=60) as connection:
        connection.sendall(
            b"POST /x HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"
        )
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"hi")
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
    assert upstream.next_request().body == b"hi"


def test_an_offer_of_http_2_is_declined_without_losing_the_body(proxy, upstream):
    offer = [("Connection", "Upgrade, HTTP2-Settings"), ("Upgrade", "h2c"), ("HTTP2-Settings", "AAA")]
    assert proxy.send("POST", "/x", b"hello", offer).status == 200
    received = upstream.next_request()
    assert (received.body, received.header("upgrade")) == (b"hello", None)


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/openai/v1/models", "/v1/models"),
        ("/based/chat?a=1", "/base/v1/chat?a=1"),
        ("/based", "/base/v1"),
        ("/basedx/y", "/basedx/y"),
        ("/keyed?a=1", "/s/a1B2c3D4e5F6g7H8i9J0k1L2/mcp?token=url-token&a=1"),
    ],
)
def test_routes(proxy, upstream, asked, reached):
    proxy.send("GET", asked).read()
    assert upstream.next_request().target == reached


def test_neither_the_path_nor_the_host_header_picks_the_upstream(proxy, upstream):
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        host = f"127.0.0.1:{other.getsockname()[1]}"
        for target in (f"http://{host}/x", f"//{host}/x", f"/@{host}/x", f"/openai//{host}/x"):
            assert proxy.send("GET", target, headers=[("Host", host)]).status == 200
            assert upstream.next_request().header("host") == f"127.0.0.1:{upstream.port}"
        assert proxy.send("CONNECT", host).status == 400
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.mark.parametrize(
    "target", ["/based/../admin", "/based/%2e%2E/admin", "/based/.driftline-endpoint/00/admin"]
)
def test_a_path_cannot_leave_the_base_path(proxy, upstream, target):
    response = proxy.send("GET", target)
    assert response.status in (400, 404)
    assert json.load(response)["error"]["message"].startswith("driftline: ")
    assert upstream.received.empty()
