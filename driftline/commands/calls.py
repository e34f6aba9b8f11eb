"""`driftline calls`."""

import json
from datetime import tzinfo
from typing import Annotated, Any

import typer

from driftline import options
from driftline.output import local_time, note, print_json, print_table, print_text, shorten

_HEADINGS = ("time", "id", "app", "model or server", "status", "tokens in", "out", "answer")


def register(app: typer.Typer) -> None:
    app.command()(calls)


def calls(
    call_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Show this call whole, with its request.")
    ] = None,
    since: options.Since = None,
    until: options.Until = None,
    app: options.AppName = "",
    failed: Annotated[bool, typer.Option("--failed", help="Only calls that failed.")] = False,
    limit: options.Limit = None,
    as_json: options.AsJson = False,
    data: options.DataFolder = None,
    config_file: options.ConfigFile = None,
) -> None:
    """List recorded calls to models and MCP servers."""
    from driftline.config import load_config
    from driftline.listing import TABLE_ROWS, listed
    from driftline_evaluator.api.connect import connect

    config = load_config(config_file, data)
    query = options.scope_query(since, until, app, config.zone) | {"failed": failed}
    with connect(config) as api:
        if call_id:
            detail = api.get("calls/detail", id=call_id)
            print_text(json.dumps(detail, ensure_ascii=False, indent=None if as_json else 2))
        elif as_json:
            print_json(listed(api, "calls", query, limit))
        elif rows := [_cells(each, config.zone) for each in listed(api, "calls", query, limit or TABLE_ROWS)]:
            print_table(_HEADINGS, rows)
            if limit is None and len(rows) == TABLE_ROWS:
                note(f"These are the latest {TABLE_ROWS}; --limit or --json gives more.")
        else:
            note("No calls. Send some through `driftline up`, or read files with `driftline import`.")


def _cells(call: dict[str, Any], zone: tzinfo) -> list[Any]:
    tools = " ".join(f"{each['name']}()" for each in call["tool_calls"])
    answer = (
        call["error"] or f"{tools} {call['text'] or ''}".strip() or call["operation"] or call["url"] or ""
    )
    return [
        local_time(call["time"], zone),
        call["id"],
        call["app"],
        call["model"] or call["provider"],
        call["status"],
        call["input_tokens"],
        call["output_tokens"],
        shorten(answer),
    ]
