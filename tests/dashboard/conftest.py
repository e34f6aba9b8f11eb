import pytest

from tests.support.browser import new_page, open_browser


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other event loop can."""
    with open_browser() as opened:
        yield opened


@pytest.fixture
def page(browser):
    opened = new_page(browser)
    yield opened
    opened.context.close()
