import pytest

from harness.project import Project


@pytest.fixture
def project(bare):
    return Project(str(bare.project))


@pytest.fixture
def worktree(bare):
    path = bare.folder / "worktree"
    bare.git("worktree", "add", "-q", "-b", "fix/vat", str(path))
    return Project(str(path))
