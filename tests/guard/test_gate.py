import shutil
import sys

import pytest

from harness.guard import bans
from harness.project import Project
from tests.git_settings import git_settings  # noqa: F401
from tests.guard.conftest import BAN, objection
from tests.support import Agent, configure, need, rejected, tree

EARLIER_HOOKS = ["#!/bin/bash\ntouch ran\nexit 0\n", f"#!{sys.executable}\nopen('ran', 'w')\n"]
LOCAL_HOOK = "{id: ran, name: ran, entry: touch .git/ran, language: system, pass_filenames: false, always_run: true}"


def banned(place, **ban):
    """Stage everything, and return the place of each finding."""
    place.git("add", "--all")
    found = bans.violations(Project(str(place.project)), [{"pattern": r"print\(", "why": "no", **ban}])
    return [finding.partition(": ")[0] for finding in found]


@pytest.mark.usefixtures("git_settings")
def test_a_ban_sees_just_the_added_lines(bare):
    bare.put("src/old 项.py", "print(1)\n")
    bare.put(".gitattributes", "*.py -diff\n")
    bare.commit("Old")
    bare.put("src/old 项.py", "print(1)\n++ x\nprint(2)\n")
    assert banned(bare) == ["src/old 项.py:3"]


@pytest.mark.parametrize("paths", ["src/**", ["src"]])
def test_a_ban_holds_only_in_its_paths(bare, paths):
    bare.put("src/a.py", "print(1)\n")
    bare.put("tools/a.py", "print(1)\n")
    assert banned(bare, paths=paths) == ["src/a.py:1"]


@pytest.mark.usefixtures("git_settings")
def test_a_ban_names_a_file_that_git_quotes(bare):
    bare.put('a"b.py', "print(1)\n")
    assert banned(bare) == ['a"b.py:1']


@pytest.mark.parametrize(("path", "text"), [("a.bin", "print(1)\n\0\n"), ("constitution.md", "print(1)\n")])
def test_a_ban_passes_over_binary_files_and_the_constitution(bare, path, text):
    bare.put(path, text)
    assert banned(bare) == []


@pytest.mark.usefixtures("git_settings")
def test_a_merge_is_not_blamed_for_the_other_branchs_lines(bare):
    bare.git("switch", "--quiet", "-c", "other")
    bare.put("src/a.py", "print(1)\n")
    bare.commit("Other")
    bare.git("switch", "--quiet", "main")
    bare.git("merge", "--no-commit", "--no-ff", "other")
    bare.put("src/own.py", "print(2)\n")
    assert banned(bare) == ["src/own.py:1"]


@pytest.mark.usefixtures("git_settings")
def test_a_banned_line_stops_the_commit(banning):
    banning.put("src/cart.py", "print(1)\n")
    assert "src/cart.py:1: use the logger" in objection(banning, "--all")


def test_a_banned_line_outside_the_commit_does_not_stop_it(banning):
    banning.put("src/a.py", "print(1)\n")
    banning.git("add", "src/a.py")
    banning.put("src/cart.py", "TOTAL = 1\n")
    assert objection(banning, "src/cart.py") == ""


def test_a_pause_opens_the_gate(banning):
    banning.put("src/a.py", "print(1)\n")
    banning.harness("pause")
    assert objection(banning) == ""


def test_findings_past_a_hundred_are_counted(banning):
    banning.put("src/a.py", "print(1)\n" * 103)
    banning.git("add", "--all")
    assert rejected(banning, "gate", "bans").endswith("... and 3 more\n")


def test_a_changed_check_is_named_and_the_approved_one_still_runs(banning):
    banning.put(".harness/scripts/lint-bans.sh", "exit 0\n")
    banning.put("src/a.py", "print(1)\n")
    said = objection(banning)
    assert "lint-bans.sh has changed since it was approved" in said
    assert "use the logger" in said


@pytest.fixture
def nested(bare):
    """A project in the folder svc/ of its repository."""
    bare.put("svc/src/a.py", "")
    bare.harness("init", "svc", "--set", BAN)
    assert objection(bare) == ""
    return bare


@pytest.mark.usefixtures("git_settings")
def test_a_project_in_a_subfolder_is_checked_in_a_worktree(nested):
    side = nested.worktree("side")
    (side / "svc/src/a.py").write_text("print(1)\n")
    assert "src/a.py:1" in objection(nested, "--all", cwd=side)


def test_a_branch_without_the_project_commits(nested):
    nested.git("switch", "--quiet", "-c", "old", "HEAD~1")
    shutil.rmtree(nested.project / "svc")
    assert objection(nested, "--allow-empty") == ""


@pytest.mark.parametrize("hook", EARLIER_HOOKS, ids=["bash", "python"])
def test_an_existing_hook_runs_beside_the_gate(bare, hook):
    bare.put(".git/hooks/pre-commit", hook).chmod(0o755)
    configure(bare, BAN)
    assert objection(bare) == ""
    assert (bare.project / "ran").exists()
    bare.put("src/a.py", "print(1)\n")
    assert "use the logger" in objection(bare)


@pytest.mark.parametrize("hook", EARLIER_HOOKS, ids=["bash", "python"])
def test_uninstall_puts_an_existing_hook_back(bare, hook):
    bare.put(".git/hooks/pre-commit", hook).chmod(0o755)
    before = tree(bare.project / ".git/hooks")
    configure(bare, BAN)
    bare.harness("uninstall")
    assert tree(bare.project / ".git/hooks") == before


@pytest.fixture(params=["pre-commit", "husky"])
def managed(tooled, request):
    """A project whose hook manager was set up both before and after harness."""
    if request.param == "husky":
        need("husky")
        tooled.put(".husky/pre-commit", "touch .git/ran\n")
        set_up = ["husky"]
    else:
        tooled.put(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{LOCAL_HOOK}]}}]\n")
        set_up = ["pre-commit", "install"]
    tooled.run(*set_up).check_returncode()
    configure(tooled, BAN)
    tooled.run(*set_up).check_returncode()
    return tooled


def test_a_hook_manager_runs_beside_the_gate(managed):
    assert objection(managed) == ""
    assert (managed.project / ".git/ran").exists()
    managed.put("src/a.py", "print(1)\n")
    assert "use the logger" in objection(managed)


def test_a_gate_behind_a_hook_manager_is_not_reported_missing(managed):
    assert Agent(managed).before_shell("git commit") == {}


def test_a_machine_without_harness_still_commits(managed):
    managed.put("src/a.py", "print(1)\n")
    shutil.rmtree(managed.launchers)
    assert objection(managed) == ""


def test_a_shared_hooks_folder_is_left_alone(bare):
    bare.git("config", "--global", "core.hooksPath", str(bare.home / "hooks"))
    assert '"$HOME/.local/share/harness/bin/harness" gate' in bare.harness("init")
    assert not (bare.home / "hooks").exists()


def put_package(place, name, source):
    place.put(f"packages/{name}/pyproject.toml", "[tool.mypy]\n")
    place.put(f"packages/{name}/m.py", source)


def test_a_package_that_already_fails_its_type_check_stops_no_commit(tooled):
    put_package(tooled, "good", "A = 1\n")
    put_package(tooled, "bad", "B: int = ''\n")
    assert "`mypy .` in packages/bad already failed" in tooled.harness("init")
    assert objection(tooled) == ""


def test_only_packages_with_staged_changes_are_type_checked(tooled):
    put_package(tooled, "a", "A = 1\n")
    put_package(tooled, "b", "B = 1\n")
    tooled.commit("Add packages")
    tooled.harness("init")
    tooled.put("packages/a/m.py", "A = 2\n")
    tooled.put("packages/b/m.py", "B: int = ''\n")
    assert objection(tooled, "packages/a") == ""
    assert "Incompatible types" in objection(tooled)


def test_init_names_no_script_that_is_off(bare):
    assert ".sh is o" not in bare.harness("init")


def test_init_says_once_that_a_script_is_on(bare):
    assert "lint-bans.sh is on." in configure(bare, BAN)
    assert bare.harness("init") == "No file needed a change.\n"
