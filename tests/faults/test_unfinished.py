"""A hook that the host kills leaves a trace for doctor."""

import os
import time

import pytest

from tests.support import Agent


def unfinished(shop):
    report = shop.attempt("doctor", "--json").stdout
    return "claude stop started and did not finish" in report


@pytest.fixture
def killed(shop):
    """A Stop hook that waited on a pipe in the place of the scratchpad's copy, until it was killed."""
    agent = Agent(shop)
    agent.prompt("Work")
    copy = shop.project / ".harness/state/scratchpad.md"
    os.mkfifo(copy)
    running = shop.project / ".harness/state/hooks/running"
    command = [str(shop.launchers / "harness-hook"), "claude", "stop"]
    with shop.start(command, shop.project, shop.variables) as hook:
        hook.stdin.write(agent.payload())
        hook.stdin.close()
        while not any(running.iterdir()) and hook.poll() is None:
            time.sleep(0.01)
    copy.unlink()
    return shop


def test_doctor_shows_it_until_it_is_cleared(killed):
    assert unfinished(killed)
    killed.attempt("doctor", "--clear")
    assert not unfinished(killed)


def test_a_hook_that_finishes_leaves_nothing(shop):
    Agent(shop).stop()
    assert list((shop.project / ".harness/state/hooks/running").iterdir()) == []
