"""What a new user is told, by the install script and by the first commands."""

import json
from pathlib import Path

import pytest

from tests.support import Agent, init_in_process, rejected

INSTALL = Path(__file__).parents[2] / "install"


def put_host(place, name, version):
    """Put a program on the PATH that only tells its version."""
    program = place.folder / "bin" / name
    program.unlink(missing_ok=True)
    program.write_text(f"#!/bin/sh\ncat <<'END'\n{version}\nEND\n")
    program.chmod(0o755)


@pytest.mark.parametrize(
    ("arguments", "code", "words"), [([], 2, "--global"), (["--help"], 0, "--global"), (["shpo"], 2, "no folder shpo")]
)
def test_the_script_installs_nothing_for_a_question_or_a_slip(bare, arguments, code, words):
    done = bare.run(INSTALL, *arguments)
    assert done.returncode == code
    assert words in done.stdout + done.stderr
    assert not (bare.home / ".local").exists()


def test_a_dry_run_shows_no_bookkeeping(bare):
    assert "installed.json" not in bare.harness("init", "--dry-run")


def test_an_installed_host_that_shares_the_hooks_gets_its_trust_step(bare):
    put_host(bare, "copilot", "1.0.102")
    assert "Copilot CLI: start `copilot` here" in bare.harness("init")


def test_a_global_init_lists_no_bookkeeping(bare):
    printed = bare.harness("init", "--global")
    listed = [line.split()[1] for line in printed.splitlines() if line.startswith("  created")]
    assert [Path(path).name for path in listed if "/global/" in path] == ["constitution.md"]


def test_a_changed_slot_asks_for_no_new_trust(bare):
    init_in_process(bare, "--global")
    printed = bare.harness("init", "--global", "--set", 'exclude=["~/clients"]')
    assert "every git repository outside ~/clients" in printed
    assert "approve the hooks" not in printed


def test_an_excluded_repository_is_told_from_no_repository(bare):
    init_in_process(bare, "--global", "--set", f"exclude={json.dumps([str(bare.project)])}")
    assert "is under `exclude`" in rejected(bare, "status")
    assert "exclude" not in rejected(bare, "status", cwd=bare.home)


def test_outside_a_repository_the_users_own_slots_and_notes_show(bare):
    init_in_process(bare, "--global", "--set", "archive_after_days=60")
    bare.harness("remember", "--global", "Tabs, not spaces")
    bare.harness("remember", "Prices are cents")
    assert bare.json("slots", cwd=bare.home)["archive_after_days"] == 60
    assert [note["summary"] for note in bare.json("notes", "--global", cwd=bare.home)] == ["Tabs, not spaces"]


def test_doctor_shows_a_version_without_the_hosts_advice(bare):
    put_host(bare, "copilot", "GitHub Copilot CLI 1.0.102.\nRun 'copilot update' to check for updates.")
    init_in_process(bare, "--host", "copilot")
    assert bare.attempt("doctor").stdout.startswith("Copilot CLI: 1.0.102, does not accept")


def test_doctor_shows_only_the_latest_start(shop):
    Agent(shop, "codex").start()
    shop.harness("remember", "Staging resets on Mondays")
    Agent(shop, "claude").start()
    printed = shop.attempt("doctor", PATH="/usr/bin:/bin").stdout
    assert "delivered, in Claude Code:\n  | [harness] Memory of" in printed
    assert "Staging resets on Mondays" in printed
    assert printed.count("[harness] Memory of") == 1


def test_after_uninstall_doctor_says_just_that(shop):
    shop.harness("remember", "Prices are cents")
    shop.harness("uninstall")
    report = json.loads(shop.attempt("doctor", "--json").stdout)
    assert [each["what"] for each in report["problems"]] == ["harness is not installed here. Only its memory is left."]
