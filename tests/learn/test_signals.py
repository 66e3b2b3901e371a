import pytest

from harness.learn.signals import Sighting, Signals
from harness.project import Project
from harness.store import record as records
from tests.git_settings import git_settings  # noqa: F401
from tests.learn.conftest import learning_file, session
from tests.support import Agent

FEATURES = {"a": "claude", "b": "codex", "c": "claude", "d": "codex"}


def signals(place, kind):
    columns = "id, context, ts, session, feature"
    return records.of(Project(str(place.project))).rows(f"SELECT {columns} FROM signals WHERE type = ?", kind)


def suggestions(place):
    return [place.json("learn", "show", row["id"])["suggestion"] for row in place.json("learn")["patterns"]]


def reminder_for(pattern):
    return f"Remind the agent whenever it is about to edit `{pattern}`."


def refuse_once_in_each_feature(place):
    told = []
    for feature, host in FEATURES.items():
        place.git("switch", "--quiet", "-c", f"feat/{feature}")
        told.append(session(place, "npm install", host=host))
    return told


def edit_cart(agent, content):
    agent.before_edit("src/cart.py")
    agent.place.put("src/cart.py", content)
    agent.log.edit("src/cart.py")


def test_the_third_refusal_across_features_and_hosts_is_told_once(shop):
    told = refuse_once_in_each_feature(shop)
    assert ["npm install" in text for text in told] == [False, False, True, False]


def test_signals_carry_their_feature_and_can_be_chosen_by_it(shop):
    refuse_once_in_each_feature(shop)
    assert [signal["feature"] for signal in signals(shop, "override")] == list(FEATURES)
    assert shop.json("learn", "--features", "a,b")["promoted"] == 0
    assert shop.json("learn")["promoted"] == 1


def test_the_hooks_store_only_hashes_and_make_no_pattern(shop):
    session(shop, *["npm install"] * 3)
    found = signals(shop, "override")
    assert len(found) == 3
    assert "npm" not in str(found)
    assert not learning_file(shop, "patterns").exists()


def test_what_a_headless_run_is_denied_is_no_override(shop, host):
    agent = Agent(shop, host, headless=True)
    agent.prompt("Work")
    agent.log.edit("a.py", "refused" if host == "codex" else "denied")
    agent.stop()
    assert shop.json("learn")["candidates"] == 0


def test_the_agent_undoing_its_own_edit_is_no_override(agent, shop):
    original = (shop.project / "src/cart.py").read_text()
    agent.prompt("Work")
    edit_cart(agent, "TOTAL = 1\n")
    edit_cart(agent, original)
    agent.stop()
    agent.prompt("Go on")
    assert shop.json("learn")["candidates"] == 0


@pytest.mark.parametrize("stop_fires", [True, False])
def test_the_person_undoing_an_edit_is_an_override(agent, shop, stop_fires):
    for _ in range(3):
        agent.prompt("Change the cart")
        edit_cart(agent, "TOTAL = 1\n")
        if stop_fires:
            agent.stop()
        shop.git("checkout", "src/cart.py")
    agent.prompt("Stop that")
    assert suggestions(shop) == [reminder_for("src/*.py")]


@pytest.mark.usefixtures("git_settings")
def test_a_revert_is_a_regret_only_of_the_agents_commit(agent, shop):
    agent.prompt("Work")
    shop.put("db/a.sql", "DROP")
    shop.commit("Drop a table")
    agent.log.shell("git commit -qm 'Drop a table'")
    shop.git("revert", "--no-edit", "HEAD")
    shop.put("own/a.txt", "")
    shop.commit("The person's own")
    shop.git("revert", "--no-edit", "HEAD")
    assert suggestions(shop) == [reminder_for("db/*.sql")]


@pytest.mark.usefixtures("git_settings")
def test_a_reverted_commit_is_known_by_the_hash_that_git_printed(shop):
    agent = Agent(shop)
    agent.prompt("Work")
    shop.put("db/a.sql", "DROP")
    shop.git("add", "--all")
    agent.log.shell("git commit -F message.txt", shop.git("commit", "--message", "Drop a table"))
    shop.git("revert", "--no-edit", "HEAD")
    assert suggestions(shop) == [reminder_for("db/*.sql")]


def test_a_failure_is_a_regret(shop):
    shop.harness("remember", "It broke", "--kind", "failure", "--file", "web/a.ts")
    assert suggestions(shop) == [reminder_for("web/*.ts")]


def test_a_superseded_decision_is_a_regret_that_proposes_nothing_by_itself(shop):
    old = shop.json("remember", "Use X", "--kind", "decision", "--file", "lib/a.go")["id"]
    shop.harness("remember", "Use Y", "--kind", "decision", "--file", "new/a.go", "--supersedes", old)
    assert len(signals(shop, "regret")) == 1
    assert suggestions(shop) == []


def test_recalls_are_counted_but_make_no_pattern(shop):
    note = shop.json("remember", "Use X", "--kind", "decision")["id"]
    for _ in range(4):
        Agent(shop).harness("recall", note)
    assert len(signals(shop, "memory-ref")) == 4
    assert shop.json("learn")["candidates"] == 0


def test_hashes_differ_between_clones(tmp_path):
    sighting = Sighting("override", "call", "", "s", None, {"kind": "command", "subject": "npm install"})
    one, other = (Signals(Project(str(tmp_path / name))) for name in ("one", "other"))
    assert one.hashed(sighting)["id"] != other.hashed(sighting)["id"]
