"""`harness continue`, with a stand-in for the host. tests/hosts/test_real_continue.py runs the real ones."""

import os

import pytest

from harness import hosts
from tests.support import Agent, configure, rejected


@pytest.fixture
def stand_ins(shop):
    """Variables under which each host only prints how it was called."""
    folder = shop.folder / "stand-ins"
    folder.mkdir()
    for host in hosts.NAMES:
        program = folder / hosts.facts(host).EXECUTABLE
        program.write_text(f'#!/bin/sh\necho {host} "$@"\n')
        program.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{shop.variables['PATH']}"}


@pytest.fixture
def earlier(shop):
    agent = Agent(shop, "claude")
    agent.prompt("Fix the VAT rate")
    agent.stop()
    return agent


def test_its_own_host_resumes_it_and_gets_the_further_arguments(shop, earlier, stand_ins):
    called = shop.harness("continue", earlier.id[-8:], "--", "--model", "other", **stand_ins)
    assert called.split() == ["claude", "--resume", earlier.id, "--model", "other"]


def test_without_its_transcript_a_new_session_is_started(shop, earlier, stand_ins):
    earlier.log.path.unlink()
    assert shop.harness("continue", earlier.id, **stand_ins).split() == ["claude"]


def test_a_host_that_was_quit_at_once_leaves_nothing_to_a_later_session(shop, earlier, stand_ins):
    shop.harness("continue", earlier.id, "--in", "codex", **stand_ins)
    assert "this one continues" not in Agent(shop, "codex").start()


def test_a_host_that_is_not_wired_is_refused(shop, earlier, stand_ins):
    configure(shop, 'hosts=["claude"]')
    assert "not wired" in rejected(shop, "continue", earlier.id, "--in", "codex", **stand_ins)


def test_an_agent_is_refused(shop, earlier, stand_ins):
    assert "Refused" in rejected(shop, "continue", earlier.id, **stand_ins, **earlier.variables)
