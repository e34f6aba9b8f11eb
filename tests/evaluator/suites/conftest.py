import pytest

from tests.support.failed_traffic import CONTRACT, CONVERSATIONS
from tests.support.scripted_target import ScriptedTarget
from tests.support.seeding import seed_conversations


@pytest.fixture(scope="package")
def shop(open_context, tmp_path_factory):
    """A store with failed tasks, a contract, and a target named `bot` that says ok."""
    contract = tmp_path_factory.mktemp("shop") / "contract.toml"
    contract.write_text(CONTRACT, encoding="utf-8")
    with ScriptedTarget(lambda body: "ok") as target:
        schedule = {"suite": "monthly", "target": "bot"}
        context = open_context(
            suites={"contract": contract, "targets": {"bot": {"url": target.url}}, "schedules": [schedule]}
        )
        seed_conversations(context, CONVERSATIONS)
        yield context
        context.close()
