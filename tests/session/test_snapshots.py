from harness import api
from harness.base import jsonl
from tests.support import Agent, age_session


def snapshots(place):
    return jsonl.read(str(place.project / ".harness/memory/sessions/recall/snapshots.jsonl"))


def test_precompact_writes_one_with_no_model_and_prints_nothing(agent, shop):
    agent.prompt("Fix VAT")
    decision = agent.json("remember", "Use cents", "--kind", "decision")["id"]
    agent.log.edit("src/cart.py").shell("pytest", "no", "failed").shell("cat .agents/skills/tdd/SKILL.md")
    assert agent.fire("pre-compact") == agent.fire("pre-compact") == {}
    (snapshot,) = snapshots(shop)
    assert (snapshot["focus"], snapshot["marker"]) == ("Fix VAT", "[harness-skills: tdd]")
    assert snapshot["decisions"] == [{"id": decision, "rule": "Use cents"}]
    assert snapshot["files_touched"] == [{"path": "src/cart.py", "why": "edited"}]
    assert snapshot["open_problems"][0]["what"] == 'Still failing: `pytest`, with "no"'


def test_session_end_writes_one_only_after_a_change(agent, shop):
    agent.prompt("Look around")
    agent.fire("session-end")
    assert snapshots(shop) == []
    agent.log.edit("a.py")
    agent.harness("handoff", "--focus", "Mine", "--next", "Go on")
    agent.fire("session-end")
    agent.log.edit("b.py")
    agent.fire("session-end")
    agent.fire("session-end")
    first, second = snapshots(shop)
    assert (first["source"], second["source"], second["prev_session_id"]) == (
        "handoff",
        "auto-session-end",
        first["id"],
    )


def test_a_handoff_fills_in_from_git_and_is_its_branchs_resume_point(shop):
    shop.put("src/cart.py", "TOTAL = 1\n")
    shop.put("new 项.py", "")
    saved = shop.json("handoff", "--focus", "F", "--next", "Add the lock", "--problem", "Two tabs", "--file", "README")
    assert [each["path"] for each in saved["files_touched"]] == ["README", "src/cart.py", "new 项.py"]
    told = Agent(shop, "codex").start()
    assert 'Next intent: "Add the lock"' in told
    assert 'Open problem: "Two tabs"' in told
    quick = Agent(shop)
    quick.prompt("Mend a typo")
    quick.log.edit("README")
    quick.fire("session-end")
    assert 'Next intent: "Add the lock"' in Agent(shop).start()
    shop.git("switch", "--quiet", "-c", "other")
    assert "Next intent" not in Agent(shop).start()


def test_personal_memory_outlives_a_worktree(shop):
    side = shop.worktree("feat/side")
    shop.harness("remember", "From the side", cwd=side)
    shop.git("worktree", "remove", str(side))
    assert "feature=side" in shop.harness("recall", "side")


def test_old_sessions_are_pruned_and_memory_is_not(shop):
    old = Agent(shop)
    old.prompt("Fix VAT")
    old.fire("pre-compact")
    age_session(shop, old.id, 100 * 86400)
    Agent(shop).start()
    assert not api.Session(api.open_project(shop.project), old.id).exists
    assert len(snapshots(shop)) == 1


def test_of_two_session_variables_the_last_active_wins(shop):
    outer, inner = Agent(shop, "claude"), Agent(shop, "codex")
    for active in (outer, inner, outer):
        active.prompt("Work")
        assert shop.json("status", **outer.variables, **inner.variables)["session"] == active.id
    assert shop.json("status", "--session", inner.id[:8], **outer.variables)["session"] == inner.id


def test_a_handoff_before_the_first_commit_names_staged_files(shop):
    shop.git("checkout", "--quiet", "--orphan", "unborn")
    saved = shop.json("handoff", "--focus", "Start", "--next", "Commit")
    assert "src/cart.py" in [each["path"] for each in saved["files_touched"]]
