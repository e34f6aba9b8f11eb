"""`driftline hook`, which coding agents run. It must never delay, stop or talk to them."""

import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from driftline.options import ConfigFile, DataFolder


def register(app: typer.Typer) -> None:
    # A usage error would exit with 2, which Claude Code takes as an order to block.
    app.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})(hook)


def hook(
    agent: Annotated[str, typer.Argument(help="claude-code or opencode.", show_default=False)] = "",
    user: Annotated[str, typer.Option(help="Whose sessions these are.")] = "",
    wait: Annotated[bool, typer.Option("--wait", help="Return only once the report is spooled.")] = False,
    data: DataFolder = None,
    config_file: ConfigFile = None,
) -> None:
    """Append an agent's report, from standard input, to the spool. `driftline plugin` sets this up."""
    with suppress(Exception):
        given = sys.stdin.buffer.read()
        if not wait:
            _leave_the_agent()
        from driftline.plugins.reporting import Hook

        Hook(data, config_file, user).report(agent, given)


def _leave_the_agent() -> None:
    """Go on in a process that the agent neither waits for nor ends when it exits."""
    if os.fork():
        os._exit(0)
    os.setsid()
    os.nice(10)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
