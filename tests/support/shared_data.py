"""The real traffic and labelled sets, which are read in place and are no part of the repository."""

import gzip
import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("DRIFTLINE_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")


def shared_path(name):
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"{name} is not in {FOLDER}; DRIFTLINE_TEST_DATA names another folder")
    return path


def shared_rows(name):
    with gzip.open(shared_path(name), "rb") as file:
        return [json.loads(line) for line in file]
