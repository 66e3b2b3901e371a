import pytest

from harness.project import Project


@pytest.fixture
def project(shop, monkeypatch):
    """The installed project, as this process sees it from the scratch HOME."""
    monkeypatch.setenv("HOME", str(shop.home))
    return Project(str(shop.project))


@pytest.fixture
def plain(tmp_path):
    """A project without an install, for tests of the store and the search alone."""
    return Project(str(tmp_path / "shop"))
