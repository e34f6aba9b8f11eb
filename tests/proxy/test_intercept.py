import http.client
import json
import ssl
import sys
import threading
from base64 import b64encode
from ipaddress import ip_address
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from mitmproxy.certs import CertStore
from websockets.sync.client import connect
from websockets.sync.server import serve

from driftline_proxy.capture import Ending
from driftline_proxy.service import CannotStart, ProxyService
from driftline_proxy.settings import ProxySettings
from driftline_proxy.spool.reader import SpoolReader
from tests.support.commands import driftline, free_port
from tests.support.proxy import RunningProxy, files_holding, take
from tests.support.upstream import Reply, ScriptedUpstream, event_reply

LOGIN = {"Proxy-Authorization": "Basic " + b64encode(b"driftline:door-key").decode()}


def server_identity(folder):
    """A TLS context for 127.0.0.1, and the file of the authority that signed it."""
    store = CertStore.from_store(folder, "test", 2048)
    entry = store.get_cert("127.0.0.1", [x509.IPAddress(ip_address("127.0.0.1"))])
    plain = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "server.pem").write_bytes(entry.privatekey.private_bytes(*plain) + entry.cert.to_pem())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return context, folder / "test-ca-cert.pem"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    tls, authority = server_identity(tmp_path_factory.mktemp("trusted"))
    forged_tls, _ = server_identity(tmp_path_factory.mktemp("untrusted"))
    data, port, down = tmp_path_factory.mktemp("intercept"), free_port(), free_port()
    with (
        ScriptedUpstream(tls=tls) as listed,
        ScriptedUpstream(tls=tls) as unlisted,
        ScriptedUpstream(tls=forged_tls) as forged,
        serve(lambda peer: peer.send(peer.recv()), "127.0.0.1", 0, ssl=tls) as sockets,
    ):
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        socket_port = sockets.socket.getsockname()[1]
        env = {
            "SSL_CERT_FILE": str(authority),
            "DRIFTLINE_PROXY_TOKEN": "door-key",
            "DRIFTLINE_PROXY_INTERCEPT_HOSTS": ",".join(
                f"127.0.0.1:{n}" for n in (forged.port, down, socket_port)
            ),
            "https_proxy": "",
            "all_proxy": "",
        }
        with RunningProxy(
            data, "--intercept-port", port, "--upstream", f"mine={listed.url}", env=env
        ) as proxy:
            ours = data / "intercept-ca" / "mitmproxy-ca-cert.pem"
            yield SimpleNamespace(**locals())


def post(world, port, trusted, login=LOGIN, body=b"hi", headers=None):
    context = ssl.create_default_context(cafile=trusted)
    connection = http.client.HTTPSConnection("127.0.0.1", world.port, context=context, timeout=60)
    connection.set_tunnel("127.0.0.1", port, login)
    connection.request("POST", "/v1/messages?key=hidden", body, headers or {})
    response = connection.getresponse()
    response.hang_up = lambda: (response.close(), connection.close())
    return response


def test_a_listed_host_is_streamed_and_recorded(world):
    seen = threading.Event()

    def chunks():
        yield b"one"
        yield b"two" if seen.wait(60) else b"late"

    world.listed.answer = lambda received: event_reply(chunks())
    response = post(
        world, world.listed.port, world.ours, headers={"X-Api-Key": "hidden", "x-driftline-app": "a"}
    )
    assert response.read(3) == b"one"
    seen.set()
    assert response.read() == b"two"

    received = world.listed.next_request()
    assert (received.target, received.body) == ("/v1/messages?key=hidden", b"hi")
    assert [name for name, _ in received.headers] == [
        "Host",
        "Accept-Encoding",
        "Content-Length",
        "X-Api-Key",
    ]
    assert not files_holding(world.data / "spool", "hidden")
    [exchange] = world.proxy.captured()
    assert (exchange.opening.upstream, exchange.response_body) == ("mine", b"onetwo")
    assert exchange.opening.url == f"{world.listed.url}/v1/messages?key=[masked]"


def test_a_hang_up_and_a_break_cross_both_hops(world):
    world.listed.answer = lambda received: event_reply(iter(lambda: received.connection.recv(1), b""))
    post(world, world.listed.port, world.ours).hang_up()
    assert world.proxy.captured()[0].ending is Ending.CLIENT_LEFT

    world.listed.answer = lambda received: event_reply([b"part"], breaks_off=True)
    with pytest.raises(http.client.IncompleteRead):
        post(world, world.listed.port, world.ours).read()
    assert world.proxy.captured()[0].ending is Ending.UPSTREAM_BROKE


def test_another_host_is_tunnelled_with_its_own_certificate(world):
    assert post(world, world.unlisted.port, world.authority).read() == b"{}"
    assert world.proxy.reader.poll() == []


def test_a_client_that_speaks_only_http_2_is_tunnelled(world):
    tunnel = http.client.HTTPConnection("127.0.0.1", world.port, timeout=60)
    tunnel.set_tunnel("127.0.0.1", world.listed.port, LOGIN)
    tunnel.connect()
    context = ssl.create_default_context(cafile=world.authority)
    context.set_alpn_protocols(["h2"])
    with context.wrap_socket(tunnel.sock, server_hostname="127.0.0.1") as secured:
        assert "Driftline" not in str(secured.getpeercert()["issuer"])


def test_a_request_for_the_port_itself_is_not_forwarded(world):
    connection = http.client.HTTPConnection("127.0.0.1", world.port, timeout=60)
    connection.request("GET", "/", headers=LOGIN)
    assert b"for HTTPS_PROXY" in connection.getresponse().read()


def test_an_upstream_with_a_bad_certificate_gets_nothing(world):
    response = post(world, world.forged.port, world.ours)
    assert response.status == 502
    assert "certificate was refused" in json.load(response)["error"]["message"]
    assert world.forged.received.empty()
    assert world.proxy.captured()[0].ending is Ending.UNREACHABLE


def test_an_unreachable_host_gives_the_providers_error(world):
    assert json.load(post(world, world.down, world.ours))["type"] == "error"
    assert world.proxy.captured()[0].status == 502


def test_a_websocket_is_recorded(world):
    through = f"http://driftline:door-key@127.0.0.1:{world.port}"
    context = ssl.create_default_context(cafile=world.ours)
    with connect(f"wss://127.0.0.1:{world.socket_port}/v1/responses", proxy=through, ssl=context) as client:
        client.send("hello")
        assert client.recv() == "hello"
    assert [frame.data for frame in world.proxy.captured(3)[:2]] == [b"hello", b"hello"]


def test_the_token_is_required(world):
    with pytest.raises(OSError, match="407"):
        post(world, world.listed.port, world.ours, login={})


def test_off_loopback_it_does_not_start_without_a_token(tmp_path):
    with pytest.raises(CannotStart, match="DRIFTLINE_PROXY_TOKEN"):
        ProxyService(ProxySettings(host="0.0.0.0", port=0, intercept_port=0), tmp_path)


def test_run_sets_a_program_up_for_interception(world, tmp_path):
    world.listed.answer = lambda received: Reply(b"listed")
    program = "import sys, urllib.request as r; print([r.urlopen(u).read() for u in sys.argv[1:]])"
    done = driftline(
        *("run", "--data", tmp_path, "--intercept-host", f"127.0.0.1:{world.listed.port}", "--"),
        *(sys.executable, "-c", program, world.listed.url, world.unlisted.url),
        env={
            "SSL_CERT_FILE": str(world.authority),
            "no_proxy": "",
            "NO_PROXY": "",
            "https_proxy": "",
            "all_proxy": "",
        },
    )
    assert (done.stdout, done.stderr) == ("[b'listed', b'{}']\n", "")
    assert take(SpoolReader(tmp_path / "spool"), 1)[0].response_body == b"listed"
