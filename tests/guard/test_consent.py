import pytest

from tests.support import Agent, refusal_of

ROUNDABOUT = "cd src && python -m harness learn --json --unlearn=P-001"


def test_a_host_that_can_ask_is_told_to(shop):
    reply = Agent(shop, "claude").before_shell(ROUNDABOUT)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize("line", [ROUNDABOUT, "harness pause > log", "~/bin/harness pause", "harness pause $X"])
def test_a_host_that_cannot_ask_refuses_what_its_own_rule_would_miss(shop, line):
    assert "Run it by itself" in refusal_of(Agent(shop, "codex").before_shell(line))


def test_a_lone_command_is_left_to_the_hosts_own_rule(shop):
    assert Agent(shop, "codex").before_shell("/x/harness pause") == {}


@pytest.mark.parametrize("line", ["harness recall pause", "harness pause --help"])
def test_a_command_that_weakens_nothing_needs_no_consent(shop, line):
    assert Agent(shop).before_shell(line) == {}
