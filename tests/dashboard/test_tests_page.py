import pytest
from playwright.sync_api import expect

from tests.support.browser import button, follow, visit
from tests.support.scripted_target import ScriptedTarget
from tests.support.service import RunningService

pytestmark = pytest.mark.slow
SHEET = "question,tier,must contain\n" + "".join(
    f"How long is the warranty on item {number}?,rule,two years\n" for number in range(8)
)


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )
    expect(page.get_by_text(name, exact=True)).to_be_visible()
    button(page, "Save as a suite").click()


def test_a_sheet_is_uploaded_run_twice_compared_and_reported(page, tmp_path):
    with ScriptedTarget(lambda _: "It is two years.") as target:
        config = tmp_path / "driftline.toml"
        config.write_text(f'[suites.targets.staging]\nurl = "{target.url}"\nmodel = "m"\n')
        with RunningService(tmp_path / "data", "--config", config, dashboard=True) as service:
            visit(page, service.dashboard_url + "/tests")
            upload(page, "broken.csv", "colour,size\nred,4\n")
            expect(page.locator(".notice.bad")).to_contain_text("broken.csv")
            visit(page, service.dashboard_url + "/tests")
            upload(page, "warranty.csv", SHEET)

            button(page, "Run").click()
            expect(page.locator("h1")).to_have_text("Run result")
            expect(page.locator(".notice.good")).to_contain_text("8 passed")
            follow(page, "← warranty")
            target.script = lambda _: "It is a week."
            button(page, "Run").click()
            expect(page.locator(".verdict", has_text="It is a week.")).to_have_count(8)
            with page.expect_download() as download:
                button(page, "HTML").click()
            assert "It is a week." in download.value.path().read_text()

            follow(page, "← warranty")
            expect(page.locator("tbody tr")).to_have_count(2)
            button(page, "Compare").click()
            expect(page.locator(".notice")).to_contain_text("The second run is worse0 fixed, 8 broken")

            follow(page, "← warranty")
            follow(page, "Cases")
            expect(page.locator("tbody tr")).to_have_count(8)
            follow(page, "Advice")
            expect(page.locator(".notice").first).to_be_visible()
            assert "Traceback" not in service.log
