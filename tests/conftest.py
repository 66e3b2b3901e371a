import os

import pytest
from hypothesis import HealthCheck, settings

from harness import hosts
from harness.test_bed import scratch
from harness.test_bed.stage import Stage
from tests.support import Agent, need

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "ANTHROPIC", "OPENAI", "GIT_", "DISABLE_AUTO")):
            monkeypatch.delenv(name)


@pytest.fixture
def bare():
    """A git repository and a HOME, without harness."""
    with scratch.fresh() as place:
        yield place


@pytest.fixture
def shop(bare):
    bare.harness("init", "--yes")
    bare.commit("Add harness")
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
    """For each real host in turn."""
    need(host)
    return Stage(bare, host)
