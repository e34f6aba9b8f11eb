import pytest


@pytest.fixture
def figure(api):
    """`figure(name, **scope)` as the API gives it."""
    return lambda name, **scope: api.get("metrics", metrics=name, **scope)["figures"][0]
