"""The network proxy, if any, through which this machine reaches an upstream."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit

from driftline_proxy.settings import is_http_url


def outbound_proxy(url: str, own_port: int | None) -> str:
    """From HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY; empty for a direct connection.

    A shell may have those set to this proxy's own HTTPS_PROXY port, which would make a loop.
    """
    parts = urlsplit(url)
    proxies = urllib.request.getproxies_environment()
    bypassed = urllib.request.proxy_bypass_environment(parts.netloc, proxies)  # type: ignore[attr-defined]
    proxy = proxies.get(parts.scheme) or proxies.get("all", "")
    if not proxy or bypassed or is_loopback(parts.hostname or ""):
        return ""
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    return proxy if is_http_url(proxy) and not is_local_port(proxy, own_port) else ""


def is_local_port(url: str, port: int | None) -> bool:
    parts = urlsplit(url)
    return is_loopback(parts.hostname or "") and port is not None and parts.port == port


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
