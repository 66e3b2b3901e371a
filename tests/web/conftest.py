import pytest

from harness import api
from tests.support import watched_place
from tests.web import made_up
from tests.web.support import Visitor, chromium, serving, signed_in


@pytest.fixture
def client(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.home))
    return signed_in(api.open_project(shop.project))


@pytest.fixture(scope="package")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture(scope="package")
def visitor(browser):
    """A person on the page of the made-up project."""
    with watched_place() as place:
        made_up.fill(place)
        with serving(place) as address:
            yield Visitor(browser, address)
