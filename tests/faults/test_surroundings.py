import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from harness.project import PACKAGE
from tests.faults.turns import SYSTEM_PATH, TASK, whole_turn
from tests.support import Agent, watched_place


@pytest.fixture
def odd_place():
    with watched_place("Ann O'Neil (ext)/项目") as place:
        place.variables["PATH"] = SYSTEM_PATH
        place.harness("init", "--yes")
        yield place


@pytest.fixture
def environment(odd_place):
    """A virtual environment inside the project, from which harness runs."""
    folder = odd_place.project / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    site = next(folder.glob("lib/*/site-packages"))
    (site / "ours.pth").write_text(f"{Path(PACKAGE).parent}\n{sysconfig.get_path('purelib')}\n")
    odd_place.commit("Add harness")
    return folder


def init_from(environment, place):
    return place.run(environment / "bin/python", "-m", "harness", "init").stdout


def handed_over(place):
    """Return what a session on one host is told after a turn and a handoff on the other."""
    place.harness("init", "--yes")
    whole_turn(Agent(place))
    place.harness("handoff", "--focus", "The cart", "--next", "Add the lock")
    return Agent(place, "codex").start()


def test_an_install_inside_the_project_is_named_and_changes_no_tracked_file(odd_place, environment):
    assert "installed inside this project" in init_from(environment, odd_place)
    assert odd_place.git("status", "--porcelain", "--untracked-files=no") == ""


def test_hooks_work_from_an_odd_path(odd_place, environment):
    init_from(environment, odd_place)
    agent = Agent(odd_place, "codex")
    whole_turn(agent)
    assert "Files edited: src/cart.py" in agent.pad


def test_a_deleted_environment_is_named_and_blocks_nothing(odd_place, environment):
    init_from(environment, odd_place)
    shutil.rmtree(environment)
    agent = Agent(odd_place, "codex")
    assert "is gone" in agent.fire_unchecked("session-start")["systemMessage"]
    assert agent.fire_unchecked("stop") == {}
    assert odd_place.run(odd_place.launchers / "harness", "recall").returncode == 1
    odd_place.commit("Commits go on")
    assert "Commits go on" in odd_place.git("log", "-1")


@pytest.mark.parametrize(
    "variables", [{"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}, {"LC_ALL": "ja_JP.SJIS", "PYTHONIOENCODING": "cp932"}]
)
def test_text_survives_a_locale_that_is_not_utf8(shop, variables):
    shop.variables |= variables
    shop.harness("remember", "验证码 🔒")
    assert "验证码 🔒" in shop.harness("recall")
    assert "验证码 🔒" in Agent(shop).start()


@pytest.mark.parametrize("script", ["rm -rf .git", "rm -rf .git && git init -q", "git checkout -q --detach"])
def test_work_is_handed_over_without_a_repository_a_commit_or_a_branch(bare, script):
    assert bare.run("sh", "-c", script).returncode == 0
    told = handed_over(bare)
    assert TASK in told
    assert "Add the lock" in told


def test_work_is_handed_over_in_a_submodule(bare):
    outer = str(bare.folder / "outer")
    bare.git("init", "-q", outer)
    bare.git("-C", outer, "-c", "protocol.file.allow=always", "submodule", "-q", "add", str(bare.project), "inner")
    bare.project = bare.folder / "outer/inner"
    told = handed_over(bare)
    assert TASK in told
    assert "Add the lock" in told


def test_two_projects_of_one_name_share_nothing(shop):
    twin = shop.folder / "elsewhere" / shop.project.name
    twin.mkdir(parents=True)
    shop.harness("init", str(twin))
    shop.harness("remember", "Only here")
    shop.harness("pause", cwd=twin)
    assert "Only here" in Agent(shop).start()
    assert shop.json("recall", cwd=twin) == []
