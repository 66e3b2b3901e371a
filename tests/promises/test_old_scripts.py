"""The scripts that 0.1.0 wrote and approved."""

import json

from harness.base.text import fingerprint
from tests.promises.listings import RELEASED

SCRIPT = ".harness/scripts/precommit-typecheck.sh"
RECORD = ".harness/installed.json"
GO_CHECK = "check . 'go vet ./...'\n"


def switch_off_for_lack_of_go(place):
    """Make the script what 0.1.0 wrote for a Go project on a machine without Go, and return its text."""
    place.put("go.mod", "module example.com/shop\n")
    text = (RELEASED / "typecheck-without-go.txt").read_text()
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
