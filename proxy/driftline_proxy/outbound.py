"""The network proxy, if any, through which this machine reaches an upstream."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit


def outbound_proxy(url: str) -> str:
    """From HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY; empty for a direct connection."""
    parts = urlsplit(url)
    proxies = urllib.request.getproxies_environment()
    bypassed = urllib.request.proxy_bypass_environment(parts.netloc, proxies)  # type: ignore[attr-defined]
    proxy = proxies.get(parts.scheme) or proxies.get("all", "")
    if not proxy or bypassed or is_loopback(parts.hostname or ""):
        return ""
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    return proxy if proxy.startswith(("http://", "https://")) else ""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
