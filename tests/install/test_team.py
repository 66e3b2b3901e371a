"""One teammate's install among others'."""

import json

import pytest

from harness.install import stack
from tests.support import Agent, configure


def test_uninstall_first_says_that_it_changes_tracked_files(shop):
    first_line = shop.harness("uninstall").splitlines()[0]
    changed = len(shop.git("status", "--porcelain", "--untracked-files=no").splitlines())
    assert first_line.startswith(f"This changes {changed} tracked files, for the whole team.")


@pytest.mark.parametrize("options", [(), ("--purge",)])
def test_uninstall_for_me_changes_no_tracked_file(shop, options):
    shop.harness("remember", "Use cents", "--kind", "decision")
    shop.commit("Decide")
    shop.harness("uninstall", "--me", *options)
    assert shop.git("status", "--porcelain") == ""
    assert not (shop.project / ".claude/settings.local.json").exists()
    assert not (shop.project / ".git/hooks/pre-commit").exists()


def test_the_committed_hooks_then_do_nothing_until_the_next_init(shop):
    shop.harness("uninstall", "--me")
    assert Agent(shop).fire_unchecked("session-start", source="startup") == {}
    shop.harness("init", "--yes")
    assert "[harness] Memory of" in Agent(shop).start()


@pytest.fixture
def in_conflict(shop):
    """Two branches each added a reviewer, and the constitution's conflict has been resolved."""
    shop.git("switch", "--quiet", "-c", "side")
    configure(shop, 'junior_reviewers=["backend"]')
    shop.commit("Review the backend")
    shop.git("switch", "--quiet", "main")
    configure(shop, 'junior_reviewers=["frontend"]')
    shop.commit("Review the frontend")
    shop.run("git", "merge", "side")
    shop.git("checkout", "--ours", "constitution.md")
    assert "<<<<<<<" in (shop.project / ".harness/installed.json").read_text()
    return shop


def test_init_resolves_a_conflict_in_its_record(in_conflict):
    assert "Resolved the merge conflict" in in_conflict.harness("init", "--yes")
    record = json.loads((in_conflict.project / ".harness/installed.json").read_text())
    assert ".claude/agents/frontend-reviewer.md" in record["files"]
    assert not (in_conflict.project / ".claude/agents/backend-reviewer.md").exists()


def test_uninstall_takes_out_what_either_side_added(in_conflict):
    in_conflict.harness("uninstall")
    assert not (in_conflict.project / ".claude").exists()


def test_a_new_project_gets_no_rule_and_hears_of_no_script_that_is_off(bare):
    said = bare.harness("init", "--yes")
    assert ".sh" not in said
    assert "\n- A change" not in (bare.project / "constitution.md").read_text()
    assert bare.json("rule", "list") == []


def test_a_second_init_says_one_line(shop):
    assert shop.harness("init", "--yes") == "No file needed a change.\n"


def test_the_projects_own_check_is_offered_as_a_rule(bare):
    bare.put("Makefile", "lint:\n\truff check .\n")
    assert "harness rule add --before 'git push' --require 'make lint'" in bare.harness("init", "--yes")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (
            {"package.json": '{"scripts": {"test": "vitest", "lint": "eslint ."}}', "pnpm-lock.yaml": ""},
            "pnpm run lint",
        ),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, ""),
        ({"justfile": "test *args:\n  cargo test\n", "Cargo.toml": "[package]\n"}, "just test"),
        ({"mise.toml": "[tasks.lint]\nrun = 'x'\n"}, "mise run lint"),
        ({"Makefile": "lint := 1\n", "go.mod": "module shop\n"}, "go test ./..."),
    ],
)
def test_which_check_is_the_projects_own(tmp_path, files, command):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert stack.own_check(str(tmp_path)) == command
