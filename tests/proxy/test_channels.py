import gzip
import http
import itertools
import random
import threading

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from driftline_proxy.capture import Ending, Transport
from driftline_proxy.framing import EventFramer, LineFramer
from driftline_proxy.reverse.endpoint import EndpointRewriter
from driftline_proxy.routes import NoRoute, Router
from driftline_proxy.settings import ProxySettings
from tests.support.proxy import RunningProxy
from tests.support.upstream import event, event_reply


class Frames(list):
    def frame(self, from_client, data, truncated):
        self.append((data, truncated))


def cut(data, seed):
    chance = random.Random(seed)
    places = [0, *sorted(chance.sample(range(len(data)), chance.randrange(len(data)))), len(data)]
    return [data[start:end] for start, end in itertools.pairwise(places)]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("encoding", ["", "gzip"])
def test_any_chunking_gives_the_same_events(newline, encoding):
    stream = b": ping\n\nid: 1\ndata: a\n\n\ndata: " + b"x" * 40 + b"\n\ndata: b\n\ndata: unfinished"
    stream = stream.replace(b"\n", newline)
    for seed in range(100):
        framer = EventFramer(frames := Frames(), 30, encoding)
        for piece in cut(gzip.compress(stream) if encoding else stream, seed):
            framer.feed(piece)
        assert frames == [
            (b"id: 1" + newline + b"data: a", False),
            (b"data: " + b"x" * 24, True),
            (b"data: b", False),
        ]


def test_any_chunking_gives_the_same_lines():
    for seed in range(100):
        framer = LineFramer(frames := Frames(), True, 5)
        for piece in cut(b"one\n\ntoo long\nlast", seed):
            framer.feed(piece)
        framer.close()
        assert frames == [(b"one", False), (b"too l", True), (b"last", False)]


@pytest.mark.parametrize(
    ("asked", "announced", "given"),
    [
        ("/sse", "/messages/?session_id=1", "/messages/?session_id=1"),
        ("/sse", "http://up.test/messages?a=1", "/messages?a=1"),
        ("/tools/sse", "/messages/?session_id=1", "/tools/messages/?session_id=1"),
        ("/tools/sse", "messages?a=1", "messages?a=1"),
        ("/tools/sse", "http://elsewhere.test/m", "http://elsewhere.test/m"),
        ("/based/sse", "/mcp/messages", "/based/messages"),
    ],
)
def test_the_endpoint_event_leads_back_through_the_proxy(asked, announced, given):
    upstreams = {"tools": "http://up.test", "based": "http://up.test/mcp"}
    router = Router(ProxySettings(upstreams=upstreams, default_upstream="http://up.test"), b"secret")
    stream = ": hello\r\n\r\nevent: endpoint\r\ndata: {}\r\n\r\nevent: endpoint\ndata: /later\n\n"
    for seed in range(30):
        route, target = router.resolve(asked)
        rewriter = EndpointRewriter(router, route, asked, target)
        pieces = [rewriter.feed(piece, last=False) for piece in cut(stream.format(announced).encode(), seed)]
        assert b"".join(pieces).decode() == stream.format(given)


def test_only_an_announced_endpoint_may_lie_outside_the_base_path():
    router = Router(ProxySettings(upstreams={"tools": "http://up.test/sse"}), b"secret")
    route, _ = router.resolve("/tools")
    path = router.proxy_path(route, "/messages/")
    assert router.resolve(f"{path}?session_id=1") == (route, "/messages/?session_id=1")
    with pytest.raises(NoRoute):
        router.resolve(path.replace("/messages/", "/admin"))


def test_azures_paths_do_not_take_the_built_in_openai_route():
    router = Router(ProxySettings(default_upstream="https://azure.test"), b"secret")
    assert router.resolve("/openai/deployments/d/chat/completions")[0].origin == "https://azure.test"
    assert router.resolve("/openai/v1/responses", has_azure_key=True)[1] == "/openai/v1/responses"
    assert router.resolve("/openai/v1/responses")[0].origin == "https://api.openai.com"


@pytest.mark.parametrize("origin", ["https://api.groq.com", "https://mine.openai.azure.com"])
def test_a_bare_upstream_known_to_have_openai_paths_gets_them(origin):
    route, target = Router(ProxySettings(default_upstream=origin), b"secret").resolve("/openai/v1/models")
    assert (route.origin, target) == (origin, "/openai/v1/models")


def test_an_event_stream_is_spooled_while_it_is_open(proxy, upstream):
    done = threading.Event()

    def events():
        yield event("hello", "message")
        done.wait(60)

    upstream.answer = lambda received: event_reply(events())
    response = proxy.send("GET", "/mcp")
    [frame] = proxy.captured()
    assert (frame.transport, frame.data) == (Transport.EVENT_STREAM, b"event: message\ndata: hello")
    done.set()
    assert response.read() == event("hello", "message")
    assert proxy.captured()[0].ending is Ending.COMPLETE


@pytest.fixture(scope="module")
def socket_proxy(tmp_path_factory):
    def echo(connection):
        connection.send("welcome")
        for message in connection:
            if message == "die":
                connection.socket.shutdown(2)
                return
            connection.send(message)

    def guard(connection, request):
        return connection.respond(http.HTTPStatus.FORBIDDEN, "no") if request.path == "/closed" else None

    with serve(echo, "127.0.0.1", 0, process_request=guard, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        upstream = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        env = {"DRIFTLINE_PROXY_BODY_LIMIT_MIB": "1"}
        with RunningProxy(tmp_path_factory.mktemp("sockets"), "--upstream", upstream, env=env) as proxy:
            yield proxy


@pytest.mark.parametrize("compression", [None, "deflate"])
def test_websocket_messages_pass_and_are_recorded(socket_proxy, compression):
    large = random.Random(1).randbytes(3 * 1024 * 1024)
    with connect(
        f"ws://127.0.0.1:{socket_proxy.port}/v1/responses", compression=compression, max_size=None
    ) as client:
        assert client.recv() == "welcome"
        client.send(["你", "好"])
        assert client.recv() == "你好"
        assert client.ping().wait(60)
        client.send(large)
        assert client.recv() == large

    *frames, end = socket_proxy.captured(6)
    assert [(frame.from_client, frame.data, frame.truncated) for frame in frames] == [
        (False, b"welcome", False),
        (True, "你好".encode(), False),
        (False, "你好".encode(), False),
        (True, large[: 1024 * 1024], True),
        (False, large[: 1024 * 1024], True),
    ]
    assert (end.transport, end.ending) == (Transport.WEBSOCKET, Ending.COMPLETE)


def test_a_websocket_that_dies_looks_broken(socket_proxy):
    with connect(f"ws://127.0.0.1:{socket_proxy.port}/") as client, pytest.raises(ConnectionClosedError):
        client.recv()
        client.send("die")
        client.recv()
    assert socket_proxy.captured(3)[-1].ending is Ending.UPSTREAM_BROKE


def test_a_refused_upgrade_passes_as_it_is(socket_proxy):
    with pytest.raises(InvalidStatus) as refused:
        connect(f"ws://127.0.0.1:{socket_proxy.port}/closed").__enter__()
    assert (refused.value.response.status_code, refused.value.response.body) == (403, b"no")
    assert socket_proxy.captured()[0].status == 403
