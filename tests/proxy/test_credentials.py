from concurrent.futures import ThreadPoolExecutor

import pytest

from driftline_proxy.credentials import MASK, CredentialFilter
from driftline_proxy.secret import load_secret

FILTER = CredentialFilter(b"secret", readable=["X-Tenant", "Authorization"])


@pytest.mark.parametrize(
    "name",
    [
        "X-Claude-Code-Session-Id",
        "x-claude-code-parent-agent-id",
        "session_id",
        "thread-id",
        "x-codex-turn-metadata",
        "x-openai-subagent",
        "x-opencode-session",
        "x-session-affinity",
        "Mcp-Session-Id",
        "x-stainless-retry-count",
        "x-ratelimit-remaining-tokens",
        "x-driftline-user",
        "x-tenant",
    ],
)
def test_identifying_headers_stay_readable(name):
    assert FILTER.headers([(name.encode(), b"v")]) == [(name.lower(), "v")]


@pytest.mark.parametrize(
    "name",
    ["Authorization", "x-driftline-token", "x-amz-security-token", "x-auth-session-id", "x-never-seen"],
)
def test_other_headers_are_masked(name):
    assert FILTER.headers([(name.encode(), b"v")]) == [(name.lower(), MASK)]


@pytest.mark.parametrize(
    ("url", "masked"),
    [
        (
            "http://h/v1/responses/resp_0123456789abcdef0123",
            "http://h/v1/responses/resp_0123456789abcdef0123",
        ),
        (
            "http://h/m?sessionId=1&api-version=2&K%65y=3",
            f"http://h/m?sessionId=1&api-version=2&K%65y={MASK}",
        ),
        ("http://h/m?alt=sse;key=3", f"http://h/m?alt={MASK}"),
        ("http://h/m?c2VjcmV0==", f"http://h/m?{MASK}"),
        ("http://u:p@ss@h/sk-" + "a" * 20 + "/x", f"http://h/{MASK}/x"),
    ],
)
def test_urls(url, masked):
    assert FILTER.url(url) == masked


def test_the_fingerprint_follows_the_key_and_the_secret():
    one = FILTER.caller([(b"Authorization", b"Bearer k1")], "/")
    assert one == FILTER.caller([(b"X-Api-Key", b"k1")], "/") == FILTER.caller([], "/?key=k1")
    assert one != FILTER.caller([], "/?key=k2")
    assert one != CredentialFilter(b"other").caller([], "/?key=k1")
    assert FILTER.caller([], "/") == ""


def test_racing_processes_and_other_hosts_get_one_secret(tmp_path, monkeypatch):
    with ThreadPoolExecutor(8) as pool:
        [secret] = set(pool.map(load_secret, [tmp_path / "a"] * 8))
    assert secret != load_secret(tmp_path / "b")
    monkeypatch.setenv("DRIFTLINE_SECRET", (tmp_path / "a" / "secret").read_text())
    assert load_secret(tmp_path / "b") == secret
