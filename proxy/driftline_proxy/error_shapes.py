"""The proxy's own errors, in the shape that the caller's SDK can read."""

import re
from collections.abc import Container

import orjson

_ANTHROPIC_TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error"}
_GOOGLE_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND"}
_GEMINI_PATH = re.compile(r"^/gemini/|:(?:stream|batch)?(?:generateContent|embedContents?|countTokens)", re.I)
_OLLAMA_PATH = re.compile(r"/api/(?:chat|generate|embed|embeddings|tags|show)$")
_MCP_PATH = re.compile(r"/(?:mcp|sse)/?$")
_JSON_RPC_INTERNAL_ERROR = -32603


def error_body(status: int, message: str, target: str, header_names: Container[str]) -> bytes:
    return orjson.dumps(_shape(status, f"driftline: {message}", target.partition("?")[0], header_names))


def _shape(status: int, message: str, path: str, header_names: Container[str]) -> dict[str, object]:
    code = "upstream_unreachable" if status == 502 else "proxy_refused"
    if "mcp-protocol-version" in header_names or "mcp-session-id" in header_names or _MCP_PATH.search(path):
        return {"jsonrpc": "2.0", "id": None, "error": {"code": _JSON_RPC_INTERNAL_ERROR, "message": message}}
    if path.endswith(("/chat/completions", "/responses", "/embeddings")) and not _OLLAMA_PATH.search(path):
        return _openai_shape(status, message, code)
    if "anthropic-version" in header_names or path.startswith("/anthropic/") or path.endswith("/v1/messages"):
        error = {"type": _ANTHROPIC_TYPES.get(status, "api_error"), "message": message}
        return {"type": "error", "error": error}
    if "x-goog-api-key" in header_names or _GEMINI_PATH.search(path):
        name = _GOOGLE_STATUSES.get(status, "UNAVAILABLE")
        return {"error": {"code": status, "message": message, "status": name}}
    if "/api/v1/services/" in path:
        return {"code": code, "message": message, "request_id": ""}
    if _OLLAMA_PATH.search(path):
        return {"error": message}
    return _openai_shape(status, message, code)


def _openai_shape(status: int, message: str, code: str) -> dict[str, object]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}
