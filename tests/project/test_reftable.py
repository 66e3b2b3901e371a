"""The branch of a repository whose refs are in a reftable."""

import os
import shutil

import pytest

from harness.project import Project
from tests.support import unavailable

# `./run-tests` puts a git of 2.46 or later on the PATH by this name.
GIT = shutil.which("git-with-reftable") or "git"


@pytest.fixture(params=["sha1", "sha256"])
def git(bare, request):
    folder = bare.folder / "table"
    folder.mkdir()

    def run(*arguments, **options):
        return bare.run(os.path.realpath(shutil.which(GIT)), *arguments, cwd=folder, **options)

    if run("init", "--ref-format=reftable", f"--object-format={request.param}", "-b", "main").returncode:
        unavailable("git 2.46 or later")
    run("commit", "--allow-empty", "-m", "Start")
    return run


def test_the_branch_follows_a_switch(bare, git):
    git("switch", "-c", "fix/vat")
    assert Project(f"{bare.folder}/table").branch == "fix/vat"


def test_a_detached_head_has_no_branch(bare, git):
    git("switch", "--detach")
    assert Project(f"{bare.folder}/table").branch == ""


def test_a_worktree_has_its_own_branch(bare, git):
    git("worktree", "add", "-b", "side", "../side")
    assert Project(f"{bare.folder}/side").branch == "side"


def test_origins_default_branch_is_found_among_many_refs(bare, git):
    git("update-ref", "--stdin", stdin="".join(f"create refs/heads/b{number} HEAD\n" for number in range(2000)))
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    git("pack-refs")
    assert Project(f"{bare.folder}/table").feature_of("develop") is None
