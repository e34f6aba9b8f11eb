"""Turns pydantic's report into one line."""

from pydantic import ValidationError


def first_problem(error: ValidationError) -> str:
    """The place and the cause, without the value, which may be a secret."""
    problem = error.errors(include_input=False)[0]
    place = ".".join(str(part) for part in problem["loc"])
    cause = "no such key" if problem["type"] == "extra_forbidden" else problem["msg"]
    cause = cause.removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause
