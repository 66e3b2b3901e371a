"""A compaction that no SessionStart follows."""

import pytest

from tests.support import Agent, context_of

PAD = "# Scratchpad of this session"


@pytest.fixture
def announced(agent):
    agent.start()
    agent.prompt("Move refunds to the ledger")
    agent.log.edit("src/refunds.py")
    agent.fire("pre-compact")
    return agent


@pytest.fixture
def compacted(announced):
    announced.log.compact(300_000, 9000)
    return announced


def test_the_next_hook_brings_the_scratchpad_back_once(compacted):
    told = context_of(compacted.before_shell("ls"))
    assert "Move refunds to the ledger" in told.partition(PAD)[2]
    assert PAD not in compacted.prompt("go on")


def test_a_session_start_leaves_nothing_to_bring_back(compacted):
    assert PAD in compacted.start("compact")
    assert PAD not in compacted.prompt("go on")


def test_a_subagents_call_does_not_use_it_up(compacted):
    assert PAD not in context_of(compacted.before_shell("ls", agent_id="helper", parent_agent_id=compacted.id))
    assert PAD in compacted.prompt("go on")


def test_a_compaction_that_failed_brings_nothing_back(shop):
    agent = Agent(shop, "claude")
    agent.start()
    agent.prompt("Move refunds to the ledger")
    agent.fire("pre-compact")
    assert PAD not in agent.prompt("go on")
