"""A new environment outside the checkout. Dependencies go in once; only the project is swapped."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"


@pytest.fixture(scope="package")
def place():
    """Not under pytest's own folder, which keeps the last three runs: an environment takes 1 GB."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        yield Path(folder)


@pytest.fixture(scope="package")
def programs(place):
    run(sys.executable, "-m", "venv", place / "environment")
    return place / "environment" / "bin"


@pytest.fixture(scope="package")
def wheel(place, programs):
    run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", place / "dist", ROOT)
    (built,) = (place / "dist").glob("*.whl")
    return built


@pytest.fixture(scope="package")
def git_url(place):
    run("git", "clone", "--quiet", ROOT, place / "clone")
    return f"git+{(place / 'clone').as_uri()}"


@pytest.fixture(scope="package", params=["wheel", "git_url"])
def installed(request, programs):
    """The installed `driftline`. The pins only constrain, so a dependency that is not declared is missing."""
    source = request.getfixturevalue(request.param)
    run(programs / "pip", "install", "--no-compile", "--constraint", ROOT / "requirements/run.txt", source)
    run(programs / "pip", "check")
    yield programs / "driftline"
    run(programs / "pip", "uninstall", "--yes", "driftline")


@pytest.fixture
def empty_folder(tmp_path, programs, monkeypatch):
    """A new user: an empty working folder and home, and no other Driftline on the PATH."""
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.defpath}")
    monkeypatch.delenv("XDG_DATA_HOME")
    return tmp_path / "work"
