import os
import shutil
import sys

import pytest

from tests.support import configure, need

BAN = "anti_flag_rules=[{pattern='print\\(', why='use the logger', paths=['src/**']}]"


@pytest.fixture
def tooled(bare):
    """A repository whose PATH has the Python and JavaScript tools."""
    bare.variables["PATH"] += f":{os.path.dirname(sys.executable)}"
    if madge := shutil.which("madge"):
        bare.variables["PATH"] += f":{os.path.dirname(madge)}"
    return bare


def provide(place, *programs):
    """Put these real programs on the project's PATH."""
    need(*programs)
    for program in programs:
        (place.folder / "bin" / program).symlink_to(os.path.realpath(shutil.which(program)))


@pytest.fixture
def banning(bare):
    """A project that bans `print(` in src/."""
    configure(bare, BAN)
    return bare


def objection(place, *options, cwd=None):
    """Commit, by default everything. Return what git says against it, which is empty if it went through."""
    if not options:
        place.git("add", "--all", cwd=cwd)
    done = place.run("git", "commit", "--quiet", "--message", "A change", *options, cwd=cwd)
    if done.returncode == 0:
        return ""
    return done.stdout + done.stderr or "refused without a word"
