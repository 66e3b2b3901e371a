"""Subagents, forks and rewinds: whose work counts for a session."""

import pytest

from tests.session.pads import begin, folded, pad_of
from tests.support import Agent


@pytest.fixture
def delegated(shop, host):
    """A session whose subagent has edited, failed a check and committed."""
    agent = Agent(shop, host)
    agent.prompt("Add partial refunds")
    child = agent.log.subagent("kid").prompt("Write the ledger").edit("src/ledger.py").shell("make test", "", "failed")
    child.shell("git commit -m 'Add the ledger'", "[main 1a2b3c4] Add the ledger").reply("Written.", 200_000)
    agent.stop("The ledger is there.", tokens=1000)
    return agent


def test_a_subagents_edits_commits_and_checks_are_the_sessions(delegated):
    pad = delegated.json("scratchpad")
    assert pad["objective"] == ['Last asked: "Add partial refunds"', 'Commit: "Add the ledger"']
    assert pad["last"] == ['Answered: "The ledger is there."', "Files edited: src/ledger.py"]
    assert pad["blockers"] == ["Still failing: `make test`"]


def test_its_tokens_count_and_its_context_does_not(delegated):
    assert delegated.place.json("sessions")[0]["tokens"] == 201_000
    assert delegated.json("budget")["used"] == 1000


def test_the_parents_later_pass_clears_a_subagents_failure(tmp_path, host):
    log = begin(host, tmp_path, time="2026-03-04T10:00:00.000Z").prompt("Add partial refunds")
    child = log.subagent("kid")
    child.time = "2026-03-04T10:01:00.000Z"
    child.shell("make test", "", "failed")
    log.time = "2026-03-04T10:02:00.000Z"
    assert pad_of(log.shell("make test", "ok"))["blockers"] == []


def test_a_fork_gets_its_parents_scratchpad_and_not_the_newest(shop, host):
    parent = Agent(shop, host)
    parent.prompt("Build alpha")
    parent.harness("scratchpad", "--context", "The port is 8080")
    parent.stop()
    other = Agent(shop, host)
    other.prompt("Build omega")
    other.stop()
    fork = Agent(shop, host)
    fork.log = parent.log.fork(fork.id)
    told = fork.start("fork")
    assert '## Current objective\nLast asked: "Build alpha"' in told
    assert "The port is 8080" in told
    assert "omega" not in told


def test_a_forks_copy_of_its_parent_counts_for_nothing(tmp_path, host):
    parent = begin(host, tmp_path).prompt("Build alpha").edit("a.py").reply("Done.", 5000)
    summary = folded(parent.fork("f").prompt("also add docs").shell("ls").reply("Done.", 6000)).summary
    assert summary["calls"] == 1
    assert summary["spent"] == 6000


def test_a_task_that_was_rewound_does_not_come_back(tmp_path, host):
    log = begin(host, tmp_path).prompt("Add partial refunds").edit("refunds.py").reply("Done.")
    log.prompt("Translate the emails").edit("mail.py").shell("make test", "", "failed").reply("Want me to go on?")
    pad = pad_of(log.rewind().prompt("continue").reply("Done."))
    asked = [line.removesuffix(' after "Done."') for line in pad["objective"]]  # Copilot CLI's cut file tells that too
    assert asked == ['Last asked: "continue"', 'Before that: "Add partial refunds"']
    assert pad["last"] == ['Answered: "Done."', "Files edited: refunds.py"]
    assert pad["blockers"] == []
