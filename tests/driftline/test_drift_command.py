import json

import pytest

from tests.support.commands import driftline, driftline_json, free_port
from tests.support.drift_receivers import WebhookServer
from tests.support.drift_traffic import days_in, task_rows
from tests.support.seeding import chat


def import_history(folder, rows):
    lines = [
        {"id": str(row["started"]), "time": row["started"].isoformat(), "model": row["model"]}
        | {"success": row["reported_success"], "messages": chat("Where is my parcel?", "On its way.")}
        for row in rows
    ]
    (folder / "history.jsonl").write_text("\n".join(map(json.dumps, lines)))
    driftline("import", folder / "history.jsonl", "--data", folder / "data")
    return ["--data", folder / "data"]


@pytest.mark.slow
def test_imported_history_is_replayed_and_a_quiet_one_prints_nothing(tmp_path):
    data = import_history(tmp_path, task_rows(0, 14, per_day=50))
    assert driftline("drift", "--json", *data).stdout == ""

    import_history(tmp_path, task_rows(14, 18, 0.4, per_day=50, model="m2"))
    [alert] = driftline_json("drift", *data)
    assert (alert["metric"], alert["direction"]) == ("success_rate", "down")
    assert 13.5 <= days_in(alert["since"]) < days_in(alert["detected_at"]) <= 16
    assert alert["before"] > 0.7 > 0.5 > alert["after"]
    assert "m2" in alert["causes"][0]
    assert driftline_json("drift", *data) == [alert]

    shown = driftline("drift", "--acknowledge", alert["id"], *data).stdout
    assert "Success rate fell" in shown
    assert "[acknowledged" in shown
    assert "not a period" in driftline("drift", "--pin", "last week", *data, expect=2).stderr


def test_a_test_message_goes_to_each_receiver_and_a_failure_shows_no_secret():
    with WebhookServer() as hook:
        hooks = f"{hook.url},http://127.0.0.1:{free_port()}/hush"
        done = driftline("notify", "test", env={"DRIFTLINE_NOTIFY_WEBHOOKS": hooks}, expect=1)
    assert [each["event"] for each in hook.bodies] == ["test"]
    assert done.stdout.splitlines() == [
        "notify.webhooks 1: sent",
        "notify.webhooks 2: not sent: Connection refused",
    ]
    assert "no receiver" in driftline("notify", "test", expect=2).stderr
