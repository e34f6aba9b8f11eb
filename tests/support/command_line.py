"""Parses a command against the real command line, without running it."""

from functools import cache

import typer

from driftline.cli import build_app


@cache
def _root():
    return typer.main.get_command(build_app())


def parse_command(words, whole=True):
    """Raises on an unknown command or flag. A `whole` one also needs its arguments, of the right types."""
    command, words = _root(), list(words)
    while words and not words[0].startswith("-") and hasattr(command, "commands"):
        if words[0] not in command.commands:
            raise ValueError(f"no command {words[0]!r}")
        command = command.commands[words.pop(0)]
    if whole and not {"--help", "--version"} & set(words):
        command.make_context("driftline", words)
        return
    flags = {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
    for word in words[: words.index("--")] if "--" in words else words:
        if word.startswith("--") and word.partition("=")[0] not in flags:
            raise ValueError(f"no flag {word}")
