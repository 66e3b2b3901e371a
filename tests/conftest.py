import os
import time
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from harness import hosts
from harness.test_bed import scratch
from harness.test_bed.scratch import Scratch
from harness.test_bed.stage import Stage
from tests import forked
from tests.support import NEEDS, Agent, init_in_process, need, run_in_process, watched_copy

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ["TZ"] = "UTC"  # times are shown in the local zone
time.tzset()


@pytest.fixture(autouse=True, scope="session")
def quick_commands():
    with mock.patch.object(Scratch, "attempt", forked.attempt):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests on the real hosts spend part of their time waiting."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    items[:] = [test for test in items if _runs_on_its_host(test)]


def pytest_unconfigure(config):
    """End with one line that says what the skipped tests lack."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return
    reasons = [report.longrepr[2] for report in reporter.stats.get("skipped", [])]
    needs = [reason.partition(NEEDS)[2] for reason in reasons if NEEDS in reason]
    lacking = sorted({thing for each in needs for thing in each.split(", ")})
    if lacking:
        reporter.write_line(f"To run the skipped tests too, install: {', '.join(lacking)}.")


def _runs_on_its_host(test):
    """Copilot CLI gets the slower shared tests only with HARNESS_EVERY_HOST, since they would take CI past its time."""
    host = test.callspec.params.get("host") if hasattr(test, "callspec") else None
    if any(host in marker.args for marker in test.iter_markers("not_on")):
        return False
    if host != "copilot" or os.environ.get("HARNESS_EVERY_HOST") or test.get_closest_marker("every_host"):
        return True
    return "bare" not in test.fixturenames and not test.get_closest_marker("slow")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keep every test away from the real HOME, and from the variables of a host that runs the suite."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "COPILOT", "ANTHROPIC", "OPENAI", "GIT_", "DISABLE_AUTO")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def bare_original():
    with scratch.fresh() as place:
        yield place


@pytest.fixture(scope="session")
def shop_original():
    with scratch.fresh() as place:
        init_in_process(place)
        place.git("add", "--all")
        place.git("commit", "--quiet", "--no-verify", "--message", "Add harness")
        yield place


@pytest.fixture
def bare(request, own_home, monkeypatch):
    """A git repository and a HOME, without harness unless the test also takes `shop`, which is the same place.

    The test fails if a hook logs an error that it did not expect.
    """
    original = "shop_original" if "shop" in request.fixturenames else "bare_original"
    with watched_copy(request.getfixturevalue(original)) as place:
        monkeypatch.setenv("HOME", str(place.home))  # the record is there
        yield place


@pytest.fixture
def shop(bare):
    """The same, with harness installed and committed."""
    # In a copy, git's index and our caches are out of date.
    bare.git("update-index", "--refresh")
    run_in_process(bare, "slots", "--json")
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
