"""Named SQL from the files under queries/. A line `-- include: NAME` stands for that file's text."""

import re
from functools import cache
from importlib.resources import files

_INCLUDE = re.compile(r"^[ \t]*-- include: (\S+)[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*--.*\n?", re.MULTILINE)


@cache
def query_text(name: str) -> str:
    text = (files("driftline_sql") / "queries" / f"{name}.sql").read_text(encoding="utf-8")
    return without_comments(_INCLUDE.sub(lambda match: query_text(match[1]), text))


def without_comments(sql: str) -> str:
    return _COMMENT.sub("", sql).strip()
