"""The mitmproxy addon. It hands each call to a listed host over to a reverse proxy in the same process.

So both modes share one way of forwarding, verifying, failing and recording.
"""

from mitmproxy import http, tcp, tls
from mitmproxy.connection import Server

from driftline_proxy.intercept.hosts import ListedHosts
from driftline_proxy.outbound import is_loopback


class HandOver:
    def __init__(self, hosts: ListedHosts, relay_port: int, relay_token: str) -> None:
        self._hosts = hosts
        self._relay = ("127.0.0.1", relay_port)
        self._relay_token = relay_token

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        """A client that speaks only HTTP/2, as gRPC does, is tunnelled unrecorded rather than broken."""
        offered = data.client_hello.alpn_protocols
        if offered and not any(protocol.startswith(b"http/1") for protocol in offered):
            data.ignore_connection = True

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        request = flow.request
        if flow.response:
            return
        own_host, own_port = flow.client_conn.sockname[:2]
        if request.port == own_port and (request.host == own_host or is_loopback(request.host)):
            flow.response = http.Response.make(400, b"driftline: this port is for HTTPS_PROXY\n")
            return
        request.stream = True
        if tag := self._hosts.tag(request.scheme, request.host, request.port):
            request.data.path = tag.encode() + request.data.path
            request.data.host, request.data.port = self._relay
            request.scheme = "http"
            request.headers["x-driftline-token"] = self._relay_token
            flow.server_conn = Server(address=self._relay)

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response:
            flow.response.stream = True

    def tcp_message(self, flow: tcp.TCPFlow) -> None:
        """mitmproxy would keep every piece of an upgraded connection in memory."""
        flow.messages.clear()
