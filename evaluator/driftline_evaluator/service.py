"""The evaluator: owns the store, runs the pipeline and the jobs, and serves the API."""

import asyncio
import logging
import signal
import socket
import time

import uvloop
from aiohttp import web

from driftline_evaluator.addresses import is_listening, listen, local_url
from driftline_evaluator.api.operation import all_operations
from driftline_evaluator.api.server import build_app
from driftline_evaluator.context import Context
from driftline_evaluator.errors import BadInput
from driftline_evaluator.ownership import Ownership, announced_api
from driftline_evaluator.pipeline.background import running_in_background
from driftline_evaluator.settings import EvaluatorSettings

log = logging.getLogger(__name__)

Address = tuple[str, int]


def run_evaluator(
    settings: EvaluatorSettings, *, ingest_only: bool = False, proxy: Address | None = None
) -> None:
    """Until SIGINT or SIGTERM. With `proxy`, /healthz waits for that address too."""
    with listen(settings.api.host, settings.api.port, "API", "--api-port") as listener:
        ownership = _wait_for_folder(settings)
        with ownership.context(settings) as context:
            all_operations()
            with running_in_background(context, ingest_only=ingest_only):
                uvloop.run(_serve(context, listener, ownership, proxy))


def _wait_for_folder(settings: EvaluatorSettings) -> Ownership:
    """A command holds the folder only for a while; another evaluator would hold it for good."""
    while (ownership := Ownership.take(settings.data)) is None:
        if url := announced_api(settings.data):
            raise BadInput(
                f"the evaluator at {url} already uses {settings.data}; stop it, or choose another --data"
            )
        time.sleep(0.1)
    return ownership


async def _serve(
    context: Context, listener: socket.socket, ownership: Ownership, proxy: Address | None
) -> None:
    async def not_ready() -> str:
        if proxy and not await asyncio.to_thread(is_listening, *proxy):
            return "the proxy is not listening"
        return ""

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    runner = web.AppRunner(build_app(context, not_ready), access_log=None, shutdown_timeout=5)
    await runner.setup()
    url = local_url(context.settings.api.host, listener.getsockname()[1])
    await web.SockSite(runner, listener).start()
    ownership.announce(url)
    log.info("the API is at %s", url)
    await stop.wait()
    ownership.announce("")
    context.stopping.set()
    await runner.cleanup()
