import pytest

from harness.guard import consent
from harness.hosts.events import Event, Reply
from harness.project import Project
from harness.session import Session
from harness.shell.line import commands_of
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


def consent_to(line, host, tmp_path):
    event = Event(host)
    event.command = line
    reply = Reply()
    consent.require(Session(Project(str(tmp_path)), "one"), event, commands_of(line, "/"), reply)
    return reply


@pytest.mark.parametrize(
    "arguments",
    [
        "forget --json --session=abc",
        "remember 'Lint first' --always",
        "remember --kind decision 'Tabs' --global",
        "remember x --always --details --help",
        "rule add --command make --because slow --global",
        "notes --json edit DEC-1",
        "-- notes share DEC-1",
        "notes unshare DEC-1 | cat",
    ],
)
def test_no_order_of_the_words_avoids_the_question(arguments, tmp_path):
    assert consent_to(f"harness {arguments}", "claude", tmp_path).ask
    assert "Run it by itself" in consent_to(f"harness {arguments}", "codex", tmp_path).deny


@pytest.mark.parametrize("arguments", ["remember --global x --always", "forget --session abc", "notes edit DEC-1"])
def test_the_order_that_the_hosts_rule_knows_is_left_to_it(arguments, tmp_path):
    assert not consent_to(f"harness {arguments}", "codex", tmp_path).deny


@pytest.mark.parametrize("arguments", ["remember 'use --always'", "forget DEC-1", "notes", "remember --always --help"])
def test_the_plain_forms_of_those_commands_ask_nothing(arguments, tmp_path):
    assert not consent_to(f"harness {arguments}", "claude", tmp_path).ask
