"""An approval is of a content, and what one worktree approves changes nothing in another."""

import pytest

from tests.guard.conftest import objection
from tests.support import init_in_process

SCRIPT = ".harness/scripts/precommit-typecheck.sh"


def refusing(word):
    return f"#!/bin/sh\necho {word}; exit 1\n"


def gate_in(place, folder):
    done = place.run(place.launchers / "harness", "gate", cwd=folder)
    return done.stdout + done.stderr


@pytest.fixture
def side(bare):
    """A worktree of a project whose approved check says `first`."""
    bare.put(SCRIPT, refusing("first"))
    init_in_process(bare)
    bare.git("add", "--all")
    bare.git("commit", "--quiet", "--no-verify", "--message", "Add harness")
    return bare.worktree("side")


def test_a_change_approved_in_a_worktree_reaches_the_main_checkout_only_with_its_content(bare, side):
    (side / SCRIPT).write_text(refusing("second"))
    bare.harness("init", cwd=side)
    assert gate_in(bare, side).startswith("second\n")
    assert gate_in(bare, bare.project).startswith("first\nharness:")
    bare.put(SCRIPT, refusing("second"))
    assert gate_in(bare, bare.project).startswith("second\nharness:")


def test_a_change_approved_in_the_main_checkout_alters_nothing_in_a_worktree(bare, side):
    bare.put(SCRIPT, refusing("second"))
    init_in_process(bare)
    assert gate_in(bare, side).startswith("first\nharness:")


def test_an_edit_in_a_new_worktree_does_not_open_its_gate(bare, side):
    (side / SCRIPT).write_text("exit 0\n")
    said = gate_in(bare, side)
    assert said.startswith("first\n")
    assert "has changed since it was approved" in said


def test_one_init_approves_the_gate_in_every_worktree_of_a_bare_clone(bare, side):
    repository = bare.folder / "trees/.bare"
    one = repository.parent / "one"
    two = repository.parent / "two"
    bare.git("clone", "--quiet", "--bare", str(bare.project), str(repository))
    bare.git("worktree", "add", "--quiet", str(one), cwd=repository)
    bare.harness("init", cwd=one)
    bare.git("worktree", "add", "--quiet", str(two), cwd=repository)
    bare.git("worktree", "remove", "--force", str(one), cwd=repository)
    assert objection(bare, "--allow-empty", cwd=two).startswith("first\nharness:")
