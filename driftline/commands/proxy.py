"""`driftline proxy`: the proxy alone."""

import typer

from driftline.output import note
from driftline.roles import Launch, add_role
from driftline_evaluator.errors import BadInput


def register(app: typer.Typer) -> None:
    add_role(app, proxy)


def proxy(launch: Launch) -> None:
    """Run the proxy alone: forward calls and append them to the spool."""
    from driftline_proxy.outbound import is_loopback
    from driftline_proxy.service import CannotStart, ProxyService

    config = launch.config
    try:
        service = ProxyService(config.proxy, config.data)
    except CannotStart as error:
        raise BadInput(str(error)) from None
    note(f"driftline proxy: listening on {service.url}, recording into {config.spool_folder}")
    if service.certificate:
        note(f"driftline proxy: set HTTPS_PROXY={service.intercept_url} and trust {service.certificate}")
    if not is_loopback(config.proxy.host) and not config.proxy.token:
        note("driftline proxy: anyone who reaches this port can use it; DRIFTLINE_PROXY_TOKEN sets a token")
    service.run()
