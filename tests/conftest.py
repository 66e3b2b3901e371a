import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from harness import hosts
from harness.test_bed.scratch import Scratch
from harness.test_bed.stage import Stage
from tests import forked, third_host
from tests.support import Agent, init_in_process, need, watched_place

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def quick_commands():
    with mock.patch.object(Scratch, "attempt", forked.attempt):
        yield


def pytest_collection_modifyitems(items):
    items[:] = [test for test in items if not third_host.is_left_out(test)]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keep every test away from the real HOME, and from the variables of a host that runs the suite."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "COPILOT", "ANTHROPIC", "OPENAI", "GIT_", "DISABLE_AUTO")):
            monkeypatch.delenv(name)


@pytest.fixture
def bare():
    """A git repository and a HOME, without harness. The test fails if a hook logs an error that it did not expect."""
    with watched_place() as place:
        yield place


@pytest.fixture
def shop(bare):
    """The same, with harness installed and committed."""
    init_in_process(bare)
    bare.git("add", "--all")
    bare.git("commit", "--quiet", "--no-verify", "--message", "Add harness")
    return bare


@pytest.fixture(params=hosts.NAMES)
def host(request):
    return request.param


@pytest.fixture
def agent(shop, host):
    """A session on each host in turn."""
    return Agent(shop, host)


@pytest.fixture
def stage(bare, host):
    """Each real host in turn, with a scripted model."""
    need(hosts.facts(host).EXECUTABLE)
    return Stage(bare, host)
