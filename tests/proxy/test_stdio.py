import signal
import subprocess
import sys

import psutil
import pytest

from driftline_proxy.capture import Ending
from driftline_proxy.spool.reader import SpoolReader
from tests.support.commands import DRIFTLINE, driftline, wait_until
from tests.support.proxy import files_holding, has_ended, take


def wrapped(data, *command):
    return [*DRIFTLINE, "mcp", "--name", "tools", "--data", data, "--", *command]


def test_bytes_stderr_and_status_pass_and_each_line_is_recorded(tmp_path):
    lines = [
        b'{"method": "notifications/initialized"}\r',
        b'{"a": "' + b"x" * 1_000_000 + b'"}',
        b"\xff no newline",
    ]
    command = wrapped(tmp_path, "sh", "-c", "cat; echo warned >&2; exit 3 # key-in-command")

    done = subprocess.run(command, input=b"\n".join(lines), capture_output=True, timeout=120)

    assert (done.returncode, done.stdout, done.stderr) == (3, b"\n".join(lines), b"warned\n")
    *frames, end = take(SpoolReader(tmp_path / "spool"), 7)
    assert [frame.data for frame in frames if frame.from_client] == lines
    assert [frame.data for frame in frames if not frame.from_client] == lines
    assert end.channel.upstream == "tools"
    assert not files_holding(tmp_path, "key-in-command")


@pytest.mark.parametrize(
    ("number", "ending"), [(signal.SIGINT, Ending.CLIENT_LEFT), (signal.SIGKILL, Ending.WRITER_DIED)]
)
def test_a_signal_ends_the_server_and_the_wrapper_alike(tmp_path, number, ending):
    with subprocess.Popen(
        wrapped(tmp_path, "cat"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(b"hello\n")
        assert process.stdout.readline() == b"hello\n"
        [server] = psutil.Process(process.pid).children()
        process.send_signal(number)
        assert process.wait(60) == -number
    wait_until(lambda: has_ended(server), "the server to end")
    assert take(SpoolReader(tmp_path / "spool"), 3)[-1].ending is ending


def test_a_server_that_crashes_ends_the_wrapper_while_the_client_stays(tmp_path):
    with subprocess.Popen(wrapped(tmp_path, "sh", "-c", "exit 9"), stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 9
    assert take(SpoolReader(tmp_path / "spool"), 1)[0].ending is Ending.UPSTREAM_BROKE


def test_it_relays_with_a_broken_config_and_a_broken_spool(tmp_path):
    (tmp_path / "driftline.toml").write_text("[proxy")
    (tmp_path / "spool").touch()
    done = driftline("mcp", "--name", "tools", "--data", tmp_path, "--", "cat", input="hello\n")
    assert done.stdout == "hello\n"
    assert "not valid TOML" in done.stderr and "dropping calls" in done.stderr


def test_it_loads_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", *wrapped(tmp_path, "true")[1:]]
    report = subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"aiohttp", "chdb", "clickhouse_connect", "mitmproxy", "numpy", "openai", "scipy"}
