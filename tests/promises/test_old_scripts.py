"""The scripts that 0.1.0 wrote and approved."""

import json
import re

from harness.base.text import fingerprint
from tests.promises.listings import RELEASED

SCRIPT = ".harness/scripts/precommit-typecheck.sh"
RECORD = ".harness/installed.json"
GO_CHECK = "check . 'go vet ./...'\n"


def switch_off_for_lack_of_go(place, edit=lambda text: text):
    """Make the script what 0.1.0 wrote for a Go project on a machine without Go, and return its text."""
    place.put("go.mod", "module example.com/shop\n")
    text = edit((RELEASED / "typecheck-without-go.txt").read_text())
    place.put(SCRIPT, text)
    record = json.loads((place.project / RECORD).read_text())
    record["files"][SCRIPT] = fingerprint(text)
    place.put(RECORD, json.dumps(record))
    return text


def test_they_stay_approved_in_a_worktree_when_init_upgrades_the_main_checkouts(released):
    side = released.worktree("old")
    released.harness("init")
    assert "approved" not in released.attempt("doctor", cwd=side).stdout


def test_init_switches_on_what_one_machine_switched_off(released):
    switch_off_for_lack_of_go(released)
    released.harness("init")
    text = (released.project / SCRIPT).read_text()
    assert "# off" not in text
    assert GO_CHECK in text


def test_init_keeps_the_users_own_lines_while_it_does(released):
    own = "check src 'echo mine; exit 1'\n"
    released.put(SCRIPT, switch_off_for_lack_of_go(released).replace(GO_CHECK, own))
    released.harness("init")
    text = (released.project / SCRIPT).read_text()
    assert own in text
    assert "# off" not in text
    assert "harness gate types" in text


def run_as_first_release(place, *script):
    """Run a script beside a `harness` that knows none of the newer subcommands, and Go tools that echo."""
    for name, line in {"harness": "exit 2", "go": 'echo "go $*"; exit 1', "gofmt": 'echo "gofmt $*"'}.items():
        place.put(f"tools/{name}", f"#!/bin/sh\n{line}\n").chmod(0o755)
    place.git("add", "go.mod")
    return place.run("sh", *script, PATH=f"{place.project}/tools:{place.variables['PATH']}")


def test_a_teammate_on_the_first_release_keeps_its_type_check_and_formatter(released):
    switch_off_for_lack_of_go(released, lambda text: re.sub("exit 0  # off.*\n", "", text))
    released.harness("init")
    checked = run_as_first_release(released, SCRIPT)
    assert "go vet ./..." in checked.stdout
    assert checked.returncode == 1
    assert run_as_first_release(released, ".harness/scripts/format-edit.sh", "a.go").stdout == "gofmt -w a.go\n"


def test_they_are_told_of_a_check_that_their_release_never_tried(released):
    switch_off_for_lack_of_go(released)
    released.harness("init")
    checked = run_as_first_release(released, SCRIPT)
    assert "needs harness 0.2" in checked.stdout
    assert checked.returncode == 0
