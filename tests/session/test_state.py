"""A session's files: what survives a new key, a wrong type, a new version and parallel writers."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.base import jsonl
from harness.project.paths import PACKAGE, Project
from harness.session import blanks
from harness.session.catch_up import catch_up
from harness.session.folder import Session
from tests.support import Agent


@pytest.fixture
def worked(agent):
    agent.prompt("Fix the VAT rate")
    agent.before_shell("pytest", "c1")
    agent.log.edit("src/cart.py").shell("pytest", "3 passed", call_id="c1")
    agent.stop("The rate is right now.")
    return agent


def rewrite(agent, name, change):
    path = agent.folder / name
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def make_outdated(state):
    state["versions"]["work"] = 0
    state["summary"]["calls"] = 77


def logged_kinds(agent):
    return Counter(row["kind"] for row in jsonl.read(str(agent.folder / "audit.jsonl")))


def calls_counted(agent):
    return agent.place.json("sessions")[0]["calls"]


def test_the_blank_summary_declares_every_key_that_a_fold_writes(worked):
    assert set(json.loads((worked.folder / "fold.json").read_text())["summary"]) == set(blanks.fold()["summary"])


def test_a_key_that_the_saved_state_lacks_does_not_blank_it(worked):
    rewrite(worked, "fold.json", lambda state: state["summary"].pop("docs"))
    worked.log.path.unlink()
    assert "Fix the VAT rate" in worked.harness("scratchpad")


def test_an_older_fold_is_made_again_from_its_transcript(worked):
    rewrite(worked, "fold.json", make_outdated)
    assert calls_counted(worked) == 2


def test_an_older_fold_is_kept_when_its_transcript_is_gone(worked):
    rewrite(worked, "fold.json", make_outdated)
    worked.log.path.unlink()
    assert calls_counted(worked) == 77


@pytest.mark.parametrize("harm", ["outdated", "corrupt", "deleted"])
def test_refolding_logs_nothing_twice(worked, harm):
    before = logged_kinds(worked)
    rewrite(worked, "fold.json", make_outdated)
    if harm == "corrupt":
        (worked.folder / "fold.json").write_text("{")
    elif harm == "deleted":
        (worked.folder / "fold.json").unlink()
    assert calls_counted(worked) == 2
    assert logged_kinds(worked) == before


def test_the_old_state_stays_whole_until_a_refold_has_reached_the_end(worked):
    before = logged_kinds(worked)
    rewrite(worked, "fold.json", make_outdated)
    session = Session(Project(str(worked.cwd)), worked.id)
    assert catch_up(session, seconds=0)["calls"] == 77
    assert logged_kinds(worked) == before
    for _ in worked.log.path.read_text().splitlines():  # each call reads at least a line
        catch_up(session, seconds=0)
    assert session.fold["versions"] == blanks.VERSIONS
    assert logged_kinds(worked) == before


@pytest.mark.parametrize("wrong", [7, "text", [7], {"ts": 7}, None])
@pytest.mark.parametrize("name", ["turn.json", "context.json", "session.json", "notes.json"])
def test_wrong_types_in_another_sessions_files_leave_the_start_whole(shop, name, wrong):
    other = Agent(shop)
    other.prompt("Fix the VAT rate")
    other.stop()
    keys = [*blanks.turn(), *blanks.context(), *blanks.whereabouts(), "objective", "next"]
    (other.folder / name).write_text(json.dumps(dict.fromkeys(keys, wrong)))
    told = Agent(shop).start()
    assert "[harness] Memory of" in told
    assert "## Current objective" in told


def test_parallel_scratchpad_calls_keep_every_section(shop):
    agent = Agent(shop)
    agent.prompt("Fix the VAT rate")
    sections = ("objective", "last", "next")
    for attempt in range(5):
        text = f"Attempt {attempt}"
        with ThreadPoolExecutor() as pool:
            list(pool.map(agent.harness, ["scratchpad"] * 3, [f"--{name}={text}" for name in sections]))
        pad = agent.json("scratchpad")
        assert [pad[name] for name in sections] == [[text]] * 3


def test_notes_are_added_to_what_another_process_saved_meanwhile(worked):
    first = Session(Project(str(worked.cwd)), worked.id)
    assert first.notes == {}
    worked.harness("scratchpad", "--next", "Add the lock")
    first.add_notes({"last": {"ts": "2026-01-01T00:00:00Z", "lines": ["Saw it"]}}, patience=1)
    assert set(first.notes) == {"last", "next"}


def test_only_the_owner_reaches_a_sessions_files_by_name():
    by_name = re.compile(r"""\.(read|write|update)\(\s*["'](session|context|turn|fold|notes|snapshot)["']""")
    sources = [
        *Path(PACKAGE).rglob("*.py"),
        *Path(PACKAGE, "hooks").glob("*.py"),
        *Path(PACKAGE, "test_bed").glob("*.py"),
    ]
    assert [path.name for path in sources if by_name.search(path.read_text())] == ["folder.py"]
