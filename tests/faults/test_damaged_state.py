import shutil

import pytest
from filelock import FileLock

from tests.faults.turns import TASK, WIRED, doctor, whole_turn
from tests.support import Agent, context_of, expect_hook_error, plant, tree


@pytest.fixture
def lock(shop):
    expect_hook_error(shop, "holds the lock")
    plant(shop, "observation", "Due for the archive", 40)
    return FileLock(shop.project / ".harness/memory/sessions/.lock")


@pytest.fixture
def outside(shop):
    folder = shop.folder / "outside"
    folder.mkdir()
    (folder / "file").write_text("mine")
    return folder


def test_a_held_lock_does_not_keep_memory_from_a_session(shop, lock):
    plant(shop, "decision", "Standing")
    with lock:
        assert "Standing" in Agent(shop).start()


def test_a_snapshot_that_met_a_held_lock_is_reported_and_taken_later(shop, lock):
    agent = Agent(shop)
    with lock:
        agent.start()
        assert agent.fire("pre-compact") == {}
        assert "holds the lock" in doctor(shop)
    agent.fire("pre-compact")
    assert "session-snapshot" in shop.harness("recall")


@pytest.mark.parametrize("garbage", ["{", "[]", '{"cursor": 3, "summary": {"used": "x"}, "epoch": [], "next": 1}'])
def test_corrupt_caches_are_rebuilt(agent, shop, garbage):
    whole_turn(agent)
    for path in shop.project.glob(".harness/state/cache/*"):
        path.write_text(garbage)
    agent.prompt("continue")
    agent.stop()
    assert TASK in agent.pad
    assert TASK in agent.start("compact")


def test_under_a_broken_constitution_the_last_good_slots_hold(agent, shop):
    expect_hook_error(shop, "does not parse")
    agent.start()
    shop.put("constitution.md", "```toml\nhosts = [\n```\n")
    reply = agent.fire("session-start")
    assert "does not parse" in reply["systemMessage"]
    assert "Memory of seed shop" in context_of(reply)


def test_a_deleted_folder_is_not_brought_back(agent, shop):
    shutil.rmtree(shop.project / ".harness")
    for event in WIRED:
        assert agent.fire_unchecked(event) == {}
    assert not (shop.project / ".harness").exists()


def test_a_session_id_leads_nowhere_outside(shop, outside):
    before = tree(outside)
    whole_turn(Agent(shop, session="../../../../outside/x"))
    assert tree(outside) == before


def test_a_skill_log_leads_nowhere_outside(shop, outside):
    before = tree(outside)
    shop.harness("log", "../../x", "--phase", "p", "--status", "pass", "--session", "../../../../outside/y")
    assert tree(outside) == before


def test_a_linked_folder_is_reported_and_not_written(shop, outside):
    expect_hook_error(shop, "is a symlink")
    before = tree(outside)
    agent = Agent(shop)
    (shop.project / ".harness/state/hooks").symlink_to(outside)
    for event in WIRED:
        agent.fire_unchecked(event)
    assert tree(outside) == before
    assert "is a symlink" in doctor(shop)


@pytest.mark.parametrize("name", ["scratchpad.md", "hooks/claude.stop.json"])
def test_a_linked_file_is_not_written(shop, outside, name):
    expect_hook_error(shop, "is a symlink")
    expect_hook_error(shop, "symbolic links")
    before = tree(outside)
    agent = Agent(shop)
    agent.start()
    link = shop.project / ".harness/state" / name
    link.unlink(missing_ok=True)
    link.symlink_to(outside / "file")
    whole_turn(agent)
    assert tree(outside) == before
