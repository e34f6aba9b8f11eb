"""`driftline dashboard`: the dashboard alone."""

import typer

from driftline.roles import Launch, add_role
from driftline_evaluator.errors import BadInput


def register(app: typer.Typer) -> None:
    add_role(app, dashboard)


def dashboard(launch: Launch) -> None:
    """Run the dashboard alone. It reads everything through the evaluator's API."""
    from driftline_dashboard.site import Site
    from driftline_evaluator.addresses import listen, local_url
    from driftline_proxy.outbound import is_loopback

    config = launch.config
    host, port = config.dashboard.host, config.dashboard.port
    locked = bool(config.api.token.get_secret_value())
    if not locked and not is_loopback(host):
        raise BadInput(f"the dashboard would be open to anyone on {host}; set DRIFTLINE_API_TOKEN")
    site = Site(
        api_url=config.api.url or local_url(config.api.host, config.api.port),
        proxy_url=local_url(config.proxy.host, config.proxy.port),
        locked=locked,
    )
    with listen(host, port, "dashboard", "--dashboard-port") as listener:
        from driftline_dashboard.server import serve

        serve(site, listener)
