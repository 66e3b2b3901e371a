import pytest

from harness.project import Project


@pytest.fixture
def project(bare):
    """The scratch repository, for tests that call memory's functions directly."""
    return Project(str(bare.project))
