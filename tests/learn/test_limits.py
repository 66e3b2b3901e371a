"""Learning under `kill -9`, and in a very long session."""

import itertools
import shutil
import tracemalloc

import pytest

from harness.learn import after_turn
from harness.project import Project
from harness.session import Session, audit
from tests.killing import run_forked
from tests.support import Agent


def outcomes_after_kills(place, *arguments):
    """Return the commits, git's status and the rules file's length after each run that was killed and repeated."""
    saved = place.folder / "saved"
    shutil.copytree(place.project, saved, symlinks=True)
    outcomes = set()
    for write in itertools.count():
        if run_forked(place, arguments, killed_at=write) == 0:
            break
        run_forked(place, arguments)
        lines = (place.project / ".harness/rules.jsonl").read_text().count("\n")
        outcomes.add((place.git("log", "--grep=^learn", "--format=%s"), place.git("status", "--porcelain"), lines))
        shutil.rmtree(place.project)
        shutil.copytree(saved, place.project, symlinks=True)
    return outcomes


def test_a_killed_approval_is_finished_by_running_it_again(taught):
    assert outcomes_after_kills(taught, "learn", "approve", "P-001") == {("learn: apply P-001\n", "", 1)}


def test_approving_again_clears_what_a_kill_left_in_a_skills_folder(taught):
    taught.harness("learn", "submit", "P-001", "--level", "L3", "--confidence", "1", "--target", "recall")
    approve = ("learn", "approve", "P-001")
    for write in itertools.count():
        assert run_forked(taught, approve, killed_at=write) != 0
        if ".tmp" in taught.git("status", "--porcelain"):
            break
    run_forked(taught, approve)
    assert taught.git("status", "--porcelain") == ""


def test_a_killed_unlearning_is_finished_by_running_it_again(applied):
    commits = "learn: unlearn P-001\nlearn: apply P-001\n"
    assert outcomes_after_kills(applied, "learn", "--unlearn", "P-001") == {(commits, "", 2)}


@pytest.fixture
def long_session(shop):
    """Three refusals, and then 10,000 other calls."""
    agent = Agent(shop)
    agent.log.prompt("Work")
    for _ in range(3):
        agent.log.shell("npm install", "", "refused")
    agent.log.shell("make docs")
    shop.harness("import", str(agent.log.reply("Done.").path))
    session = Session(Project(str(shop.project)), agent.id)
    call = audit.steps(session)[-1]
    audit.log_steps(session, [call | {"id": f"call-{number}"} for number in range(10_000)])
    return session


def test_stop_after_a_refusal_does_not_hold_the_log_in_memory(long_session):
    tracemalloc.start()
    told = after_turn(long_session)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "npm install" in told
    assert peak < 5_000_000
