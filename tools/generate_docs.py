"""Writes the reference pages that follow from the code: `make docs`. A test fails when they are stale."""

import json
from pathlib import Path
from typing import get_args

import typer.main
from pydantic import BaseModel, SecretStr
from pydantic_core import PydanticUndefined, to_jsonable_python

from driftline.cli import build_app
from driftline.config import Config
from driftline_evaluator.api.openapi import describe_api
from driftline_evaluator.api.operation import POSTS_FOR_READERS

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- What follows is written by `make docs`. -->"


def command_reference():
    root = typer.main.get_command(build_app())
    return [
        line for name in sorted(root.commands) for line in _command(root.commands[name], f"driftline {name}")
    ]


def _command(command, path):
    if getattr(command, "hidden", False):
        return []
    context = command.context_class(command, info_name=path, terminal_width=100, max_content_width=100)
    level = "#" * (1 + path.count(" "))
    lines = [f"{level} {path}", "", "```text", command.get_help(context), "```", ""]
    for name, member in getattr(command, "commands", {}).items():
        lines += _command(member, f"{path} {name}")
    return lines


def settings_reference(model=Config, path="", title="Top level"):
    rows, sections = [], []
    for name, field in model.model_fields.items():
        nested = _nested_model(field.annotation)
        if nested is not field.annotation:
            rows.append(f"| `{name}` | {_default(name, field)} | {_cell(field.description)} |")
        if nested:
            key = path + name
            shapes = {list: f"[[{key}]]", dict: f"[{key}.NAME]"}
            heading = shapes.get(getattr(field.annotation, "__origin__", None), f"[{key}]")
            sections += settings_reference(nested, f"{key}.", f"`{heading}`")
    table = [f"## {title}", "", "| key | default | meaning |", "|---|---|---|", *rows, ""]
    return (table if rows else []) + sections


def _nested_model(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_nested_model, get_args(annotation))), None)


def _default(name, field):
    if name == "data":
        return "`~/.local/share/driftline`"
    value = field.get_default(call_default_factory=True)
    if value is PydanticUndefined:
        return "required"
    if value is None or isinstance(value, SecretStr) or value in ("", [], {}):
        return ""
    return f"`{_cell(json.dumps(to_jsonable_python(value), ensure_ascii=False))}`"


def route_reference():
    lines = ["| route | token | does |", "|---|---|---|"]
    for path, methods in describe_api()["paths"].items():
        for method, entry in methods.items():
            token = "read" if method == "get" or path[1:] in POSTS_FOR_READERS else "write"
            lines.append(f"| `{method.upper()} {path[1:]}` | {token} | {_cell(entry['summary'])} |")
    return [*lines, ""]


def _cell(text):
    return (text or "").replace("|", "\\|")


def pages():
    """Each page's path and what it should hold."""
    references = {
        "command-line.md": command_reference(),
        "configuration.md": settings_reference(),
        "api.md": route_reference(),
    }
    for name, lines in references.items():
        introduction = (DOCS / name).read_text(encoding="utf-8").partition(MARK)[0]
        yield DOCS / name, "\n".join([introduction + MARK, "", *lines])


if __name__ == "__main__":
    for page, text in pages():
        page.write_text(text, encoding="utf-8")
