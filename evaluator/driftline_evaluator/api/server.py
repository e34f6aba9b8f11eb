"""Serves the operations over HTTP. Handlers block on the store, so they run on threads."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import orjson
from aiohttp import web

from driftline_evaluator.api.client import PREFIX
from driftline_evaluator.api.operation import find_operation
from driftline_evaluator.context import Context
from driftline_evaluator.errors import BadInput, NotFound
from driftline_sql.errors import StoreError

log = logging.getLogger(__name__)

BODY_LIMIT = 128 * 1024 * 1024

Readiness = Callable[[], Awaitable[str]]
"""Says what is not ready yet; empty when all is."""


def build_app(context: Context, not_ready: Readiness) -> web.Application:
    async def health(_: web.Request) -> web.Response:
        problem = await not_ready()
        return _refusal(503, problem) if problem else web.json_response({"status": "ok"})

    async def operate(request: web.Request) -> web.Response:
        given = await request.read() if request.method == "POST" else dict(request.query)
        return await asyncio.to_thread(_answer, context, request.method, request.match_info["path"], given)

    app = web.Application(client_max_size=BODY_LIMIT)
    app.router.add_get("/healthz", health)
    app.router.add_route("*", PREFIX + "{path:.*}", operate)
    return app


def _answer(context: Context, method: str, path: str, given: bytes | dict[str, str]) -> web.Response:
    try:
        found = find_operation(method, path)
        if found is None:
            raise NotFound(f"no such operation: {method} {path}")
        answer = found.invoke(context, _parsed(given) if isinstance(given, bytes) else given)
        return web.Response(body=answer, content_type="application/json")
    except NotFound as error:
        return _refusal(404, str(error))
    except BadInput as error:
        return _refusal(400, str(error))
    except StoreError as error:
        log.error("%s %s: %s", method, path, error)
        return _refusal(503, "the store failed: " + str(error).partition("\n")[0][:300])
    except Exception:
        log.exception("%s %s failed", method, path)
        return _refusal(500, "internal error; the evaluator's log says more")


def _parsed(body: bytes) -> Any:
    try:
        return orjson.loads(body or b"{}")
    except orjson.JSONDecodeError as error:
        raise BadInput(f"the body is not valid JSON: {error}") from None


def _refusal(status: int, message: str) -> web.Response:
    return web.Response(status=status, body=orjson.dumps({"error": message}), content_type="application/json")
