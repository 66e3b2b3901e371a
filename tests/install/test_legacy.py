import json

import pytest

from harness.base import clock
from tests.support import Agent, manifest_lines


def note(summary, days, **more):
    return (
        json.dumps({"ts": clock.ago(days * clock.DAY)[:19] + "Z", "kind": "observation", "summary": summary, **more})
        + "\n"
    )


@pytest.fixture
def older(bare):
    bare.git("switch", "--quiet", "-c", "feat/gift-wrap")
    hooks = [
        {"type": "command", "command": f"bash .harness/scripts/{name}.sh"} for name in ("memory-archive", "bootstrap")
    ]
    point = {"feature": "gifts", "branch": "feat/gift-wrap", "current_stage": 3, "last_activity_at": clock.now()}
    point |= {
        "stage_in_progress": {"resume_hint": "Price the ribbon"},
        "decisions": [{"at": clock.now(), "decision": "No glitter"}],
    }
    slots = {"_comment": "x", "project_name": "old-shop", "auditor_model": "Claude", "spec_dir": "docs/specs/"}
    for path, text in {
        "memory/observations.jsonl": note("Flat and old", 200) + note("Flat and new", 1),
        "memory/sessions/recall/observations.jsonl": note("First twin", 2, id="OBS-1")
        + note("Second twin", 3, id="OBS-1"),
        "memory/sessions/archive/2020-01.jsonl": note("Repeated 验证码", 900) * 2,
        "memory/decision-log.md": f"|T|F|\n|-|\n|{clock.now()}|gifts|2|CEO| Red \\| green paper | — |\n",
        "state/workflow-checkpoints/gifts.json": json.dumps(point),
        "state/install.json": json.dumps({"slots": slots}),
        "state/scratchpad.md": "# Working Scratchpad\n\n## Current objective\nWrap gifts\n\n## Next step\nBuy tape\n",
        "../.claude/settings.json": json.dumps({"hooks": {"SessionStart": [{"hooks": hooks}]}}),
    }.items():
        bare.put(f".harness/{path}", text)
    bare.harness("init", "--yes")
    return bare


def test_every_note_is_reachable_under_a_stable_id(older):
    for words in ("Flat and old", "Flat and new", "Repeated 验证码", "Red | green paper", "No glitter", "Wrap gifts"):
        found = older.json("recall", "--deep", words)[0]
        assert words in (found.get("summary"), found.get("focus"))
        assert older.json("recall", found["id"]) == found
    assert len(older.json("recall", "--deep", "验证")) == 1
    assert "Flat and old" not in older.harness("recall")


def test_entries_that_share_an_id_stay_apart(older):
    assert "First twin" in older.harness("recall", "OBS-1")
    assert "Second twin" in older.harness("recall", "OBS-1")
    assert "Name one of" in older.attempt("forget", "OBS-1").stderr
    older.harness("forget", "OBS-1@" + older.json("recall", "second")[0]["ts"])
    assert "First twin" in older.harness("recall")
    assert "Second twin" not in older.harness("recall")


def test_slots_are_taken_over_and_memory_hooks_unwired(older):
    assert (older.json("slots")["project_name"], older.json("slots")["auditor_model"]) == ("old-shop", "claude")
    assert "docs/specs/" in (older.project / "constitution.md").read_text()
    wired = (older.project / ".claude/settings.json").read_text()
    assert "memory-archive" not in wired
    assert "bootstrap.sh" in wired


def test_the_checkpoint_is_the_resume_point_and_enters_snapshots(older):
    agent = Agent(older)
    told = agent.start()
    assert "stage 3; next: Price the ribbon" in told
    assert 'Next intent: "Buy tape"' in told
    assert "feature=gifts" in manifest_lines(told)[0]
    snapshot = agent.json("handoff", "--focus", "f", "--next", "n")
    assert snapshot["checkpoint_stage"] == 3
    assert {each["rule"] for each in snapshot["decisions"]} == {"Red | green paper", "No glitter"}
