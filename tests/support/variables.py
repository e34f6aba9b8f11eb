"""The DRIFTLINE_* variables that the product reads."""

import re
from functools import cache
from pathlib import Path

from driftline.config import config_keys, variable_name

ROOT = Path(__file__).parents[2]
VARIABLE = re.compile(r"\bDRIFTLINE_[A-Z0-9_]*[A-Z0-9]\b(?![_*])")


def _quoted_in(*folders):
    """A name that is a whole string is read; one inside a sentence is only advice."""
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    return {name for file in files for name in re.findall(r'"(DRIFTLINE_\w+)"', file.read_text())}


@cache
def known_variables():
    settings = {variable_name(key) for key, _ in config_keys()}
    of_tests = {name for name in _quoted_in("tests") if name.startswith("DRIFTLINE_TEST_")}
    return (
        settings | of_tests | _quoted_in("driftline", "proxy", "sql", "evaluator", "dashboard", "benchmarks")
    )
