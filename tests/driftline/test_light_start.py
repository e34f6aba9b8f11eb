import subprocess
import sys

HEAVY = {
    *("chdb", "clickhouse_connect", "numpy", "scipy", "pandas", "pyarrow", "streamlit", "altair"),
    *("openai", "mitmproxy", "aiohttp", "fastapi", "openpyxl", "tokenizers", "genai_prices"),
}


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "driftline", "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert not loaded & HEAVY
