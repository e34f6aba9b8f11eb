import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.commands import driftline, driftline_json
from tests.support.seeding import chat


def test_commands_run_side_by_side_and_print_text_as_text(tmp_path):
    file, data = tmp_path / "chats.jsonl", tmp_path / "data"
    file.write_text(json.dumps({"id": "a", "messages": chat("[red]Hi[/red] \x1b[2J", "Hello")}))
    driftline("import", file, "--data", data)
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(driftline_json, "tasks", "--data", data)
        table = pool.submit(driftline, "tasks", "--data", data)
    assert [task["source_id"] for task in rows.result()] == ["a"]
    assert "[red]Hi[/red]" in table.result().stdout
    assert "\x1b" not in table.result().stdout
    assert data.stat().st_mode & 0o777 == 0o700
