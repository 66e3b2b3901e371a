"""Nothing is committed into a git operation that is under way, wherever git keeps its refs."""

import os
import shutil

import pytest

from tests.project.test_reftable import GIT
from tests.support import rejected, unavailable


@pytest.fixture(params=["files", "reftable"])
def diverged(taught, request):
    """The last commit of the branch `other` conflicts with this one."""
    if request.param == "reftable":
        link = taught.folder / "bin/git"
        link.unlink()
        link.symlink_to(os.path.realpath(shutil.which(GIT)))
        shutil.rmtree(taught.project / ".git/logs")  # git before 2.48 cannot migrate them
        if taught.run(link, "refs", "migrate", "--ref-format=reftable").returncode:
            unavailable("git 2.46 or later")
    for switch, total in ((["-c", "other"], 1), (["main"], 2)):
        taught.git("switch", "--quiet", *switch)
        taught.put("src/cart.py", f"TOTAL = {total}\n")
        taught.commit(f"Count {total}")
    return taught


def test_nothing_is_approved_until_the_operation_is_over(diverged):
    for operation in ("merge", "rebase", "cherry-pick", "revert"):
        diverged.run("git", operation, "other")
        refusal = rejected(diverged, "learn", "approve", "P-001")
        assert operation in refusal.partition("is under way")[0]
        diverged.git(operation, "--abort")
    assert "in commit" in diverged.harness("learn", "approve", "P-001")
