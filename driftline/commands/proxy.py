"""`driftline proxy`: the proxy alone."""

from collections.abc import Sequence
from typing import Annotated

import typer

from driftline.options import ConfigFile, DataFolder
from driftline.output import note
from driftline_evaluator.errors import BadInput

Upstreams = Annotated[
    list[str] | None,
    typer.Option(
        "--upstream",
        metavar="[NAME=]URL",
        help="NAME=URL adds the route /NAME; a bare URL takes every other path. May be repeated.",
    ),
]
InterceptPort = Annotated[
    int | None,
    typer.Option("--intercept-port", metavar="PORT", help="Also serve as HTTPS_PROXY on this port."),
]


def register(app: typer.Typer) -> None:
    app.command()(proxy)


def upstream_flags(upstreams: Sequence[str] | None) -> dict[str, str]:
    """--upstream flags as dotted keys for `load_config`."""
    from driftline_proxy.settings import ROUTE_NAME, is_http_url

    flags: dict[str, str] = {}
    for text in upstreams or ():
        name, equals, url = text.partition("=")
        if not equals or "://" in name:
            key, url = "proxy.default_upstream", text
        elif ROUTE_NAME.fullmatch(name):
            key = f"proxy.upstreams.{name}"
        else:
            raise BadInput("--upstream: the NAME in NAME=URL has only letters, digits, - and _")
        if url and not is_http_url(url):
            raise BadInput(
                "--upstream: the URL must be like https://api.example.com or http://127.0.0.1:8000"
            )
        if flags.setdefault(key, url) != url:
            raise BadInput("--upstream: two URLs for one route; give each a name of its own, as NAME=URL")
    return flags


def proxy(
    upstream: Upstreams = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on [127.0.0.1].")] = None,
    port: Annotated[int | None, typer.Option(help="The proxy's port [8787].")] = None,
    workers: Annotated[int | None, typer.Option(help="How many processes share the port [1].")] = None,
    intercept_port: InterceptPort = None,
    data: DataFolder = None,
    file: ConfigFile = None,
    # The other roles' flags, so that one set of flags can start any role.
    _api_port: Annotated[int | None, typer.Option("--api-port", hidden=True)] = None,
    _dashboard_port: Annotated[int | None, typer.Option("--dashboard-port", hidden=True)] = None,
    _no_dashboard: Annotated[bool, typer.Option("--no-dashboard", hidden=True)] = False,
    _judge_url: Annotated[str | None, typer.Option("--judge-url", hidden=True)] = None,
    _judge_model: Annotated[str | None, typer.Option("--judge-model", hidden=True)] = None,
) -> None:
    """Run the proxy alone: forward calls and append them to the spool."""
    from driftline.config import load_config
    from driftline_proxy.outbound import is_loopback
    from driftline_proxy.service import CannotStart, ProxyService

    flags = {
        "proxy.host": host,
        "proxy.port": port,
        "proxy.workers": workers,
        "proxy.intercept_port": intercept_port,
    }
    config = load_config(file, data, {**flags, **upstream_flags(upstream)})
    try:
        service = ProxyService(config.proxy, config.data)
    except CannotStart as error:
        raise BadInput(str(error)) from None
    note(f"driftline proxy: listening on {service.url}, recording into {config.spool_folder}")
    if service.certificate:
        note(
            f"driftline proxy: HTTPS_PROXY={service.intercept_url}, for programs that trust {service.certificate}"
        )
    if not is_loopback(config.proxy.host) and not config.proxy.token:
        note("driftline proxy: anyone who reaches this port can use it; DRIFTLINE_PROXY_TOKEN sets a token")
    service.run()
