import json

import pytest

from tests.learn.conftest import session
from tests.support import Agent, configure, context_of, refusal_of, rejected, tree


def submit(place, level, *more):
    place.harness("learn", "submit", "P-001", "--level", level, "--confidence", "0.9", *more)


def pattern(place):
    return json.loads((place.project / ".harness/learning/patterns/P-001.json").read_text())


def test_a_pattern_starts_degraded_and_the_models_judgement_replaces_it(taught):
    keys = ["id", "createdAt", "level", "featureRef", "source", "degraded", "confidence", "suggestion", "evidence"]
    assert list(pattern(taught)) == keys and [pattern(taught)[key] for key in keys[2:6]] == [
        "L1",
        None,
        "heuristic",
        True,
    ]
    submit(taught, "L2")
    assert taught.json("learn")["degraded"] == 0
    assert [pattern(taught)[key] for key in keys[2:7]] == ["L2", None, "llm", False, 0.9]
    shown = taught.harness("learn", "show", "P-001")
    assert '"command":"npm install"' in shown and "stopped: 1" in shown and "npm install left-pad" in shown
    for target in ("../../README", "ghost"):
        assert "no other file" in rejected(
            taught, "learn", "submit", "P-001", "--level", "L3", "--confidence", "1", "--target", target
        )


@pytest.mark.parametrize(("level", "effect"), [("L1", context_of), ("L2", refusal_of)])
def test_approve_commits_only_its_own_change_and_unlearn_reverses_it(taught, level, effect):
    taught.harness("rule", "add", "--command", "mine", "--because", "not committed yet")
    taught.put("staged.py", "")
    taught.git("add", "staged.py")
    submit(taught, level)
    taught.harness("learn", "approve", "P-001", "--because", "we use pnpm")
    assert taught.git("show", "--format=%s", "--numstat").split() == [
        "learn:",
        "apply",
        "P-001",
        "1",
        "0",
        ".harness/rules.jsonl",
    ]
    assert taught.git("status", "--porcelain") == " M .harness/rules.jsonl\nA  staged.py\n"
    assert "we use pnpm" in effect(Agent(taught).before_shell("npm i x"))
    taught.harness("learn", "--unlearn", "P-001", "--because", "too strict")
    head = taught.git("log", "-1", "--format=%H %s")
    record = json.loads((taught.project / ".harness/learning/unlearned/P-001.json").read_text())
    assert head == f"{record['commit']} learn: unlearn P-001\n" and record["reason"] == "too strict"
    assert (
        "already" in taught.harness("learn", "--unlearn", "P-001") and taught.git("log", "-1", "--format=%H %s") == head
    )
    assert [rule["command"] for rule in taught.json("rule", "list")] == ["mine"] and taught.json("learn")[
        "promoted"
    ] == 0


@pytest.mark.parametrize("target", ["recall", "security"])
def test_a_paragraph_survives_init_and_goes_without_a_trace(taught, target):
    configure(taught, 'junior_reviewers=["security"]')
    taught.commit("Add a reviewer")
    submit(taught, "L3", "--target", target)
    taught.harness("learn", "approve", "P-001", "--because", 'say """no\\')
    changed = taught.git("show", "--format=", "--name-only").split()
    assert len(changed) == 2 and all(
        "Before you run `npm install`" in (taught.project / path).read_text() for path in changed
    )
    assert "Kept your own" not in taught.harness("init") and taught.git("status", "--porcelain") == ""
    taught.harness("learn", "--unlearn", "P-001")
    assert taught.git("diff", "HEAD~2") == ""


def test_each_failure_has_its_own_message(taught):
    assert "not a pattern id" in rejected(taught, "learn", "--unlearn", "../x", code=2)
    assert "no pattern P-009" in rejected(taught, "learn", "--unlearn", "P-009")
    assert "never applied" in rejected(taught, "learn", "--unlearn", "P-001")
    hook = taught.put(".git/hooks/commit-msg", "#!/bin/sh\necho HOOK-SAYS-NO; exit 1\n")
    hook.chmod(0o755)
    assert "HOOK-SAYS-NO" in rejected(taught, "learn", "approve", "P-001") and taught.git("status", "--porcelain") == ""
    hook.chmod(0o644)
    taught.harness("learn", "approve", "P-001")
    rules = taught.project / ".harness/rules.jsonl"
    rules.write_text(rules.read_text().replace("npm install", "npm ci"))
    before = tree(rules.parent / "memory"), rules.read_text()
    assert f"git revert {taught.git('rev-parse', 'HEAD')[:12]}" in rejected(taught, "learn", "--unlearn", "P-001")
    assert (tree(rules.parent / "memory"), rules.read_text()) == before
    taught.git("checkout", ".")
    hook.chmod(0o755)
    assert "staged in .harness/rules.jsonl" in rejected(taught, "learn", "--unlearn", "P-001")
    hook.chmod(0o644)
    assert "in commit" in taught.harness("learn", "--unlearn", "P-001") and taught.git("status", "--porcelain") == ""


def test_a_pattern_that_was_reverted_by_hand_can_be_approved_again(taught):
    taught.harness("learn", "approve", "P-001")
    taught.git("revert", "--no-edit", "HEAD")
    assert taught.json("learn", "show", "P-001")["status"] == "unlearned"
    assert "Applied" in taught.harness("learn", "approve", "P-001")


def test_fitness_and_the_board(taught):
    assert taught.harness("learn", "review") == "No review is needed. Pending: P-001\n"
    for _ in range(3):
        session(taught, "npm install")
    session(taught, ran=["npm install"])
    session(taught)
    fitness = taught.json("learn")["patterns"][0]["fitness"]
    assert [fitness[key] for key in ("layer1", "layer2", "sessions", "ready")] == [1.0, 0.8, 5, True]
    assert "learn review" in session(taught) and session(taught) == ""
    board = taught.harness("learn", "review")
    assert "| P-001 | L1 | 6 override |" in board and "npm" not in board
    assert (taught.project / ".harness/learning/board.md").read_text() == board[:-1]
    taught.harness("learn", "skip", "P-001")
    assert taught.json("learn", "review")["pending"] == taught.json("learn")["patterns"] == []
    session(taught)
    assert taught.json("learn", "review")["pending"] == ["P-001"]


def test_an_unreviewed_pattern_is_archived_after_seven_sessions(taught):
    for count in (7, 1):
        for _ in range(count):
            session(taught)
        assert taught.json("learn", "review")["archived"] == ["P-001"] * (count == 1)
    assert (taught.project / ".harness/learning/archive/P-001.json").exists()


def test_twenty_quiet_sessions_expire_a_pattern(taught):
    taught.harness("learn", "approve", "P-001")
    for count in (19, 1):
        for _ in range(count):
            session(taught)
        assert taught.json("learn", "review")["expired"] == ["P-001"] * (count == 1)


def test_a_pattern_under_which_things_got_worse_is_offered_for_unlearning(taught):
    taught.harness("learn", "approve", "P-001")
    for number in range(5):
        assert taught.json("learn", "--retract-check") == []
        session(taught, *[f"tool{number}"] * 4)
    for _ in range(2):
        assert [(row["id"], row["before"], row["now"]) for row in taught.json("learn", "--retract-check")] == [
            ("P-001", 3, 3.833)
        ]
    assert "harness learn --unlearn P-001" in taught.harness("learn", "review")
