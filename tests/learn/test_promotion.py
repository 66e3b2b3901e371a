import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.learn import promotion
from harness.project import Project
from harness.session import Session
from harness.test_bed import transcripts
from tests.learn.conftest import session, stored, submit
from tests.support import rejected, tree

LABELS = (
    "candidate|signal type|signals|sessions with a signal|features with a signal|context hash"
    "|sessions in which the context came up|share of those with a signal"
)
BRIEFING_LINE = re.compile(rf"|# P-\d+|- ({LABELS}): ([\d.]+|override|(override-)?[0-9a-f]{{16}})")
PATTERN_KEYS = ["id", "createdAt", "level", "featureRef", "source", "degraded", "confidence", "suggestion", "evidence"]


@pytest.fixture
def five(shop):
    """Five commands were refused, from three to seven times each."""
    session(shop, *[f"tool{number}" for number in range(5) for _ in range(3 + number)])
    return shop


def test_a_pattern_starts_as_a_degraded_reminder(taught):
    pattern = stored(taught, "patterns/P-001.json")
    assert list(pattern) == PATTERN_KEYS
    assert pattern["level"] == "L1"
    assert pattern["source"] == "heuristic"
    assert pattern["degraded"] is True
    assert pattern["confidence"] == 0.35


def test_the_models_judgement_outlasts_another_run(taught):
    submit(taught, "L2")
    assert taught.json("learn")["degraded"] == 0
    pattern = stored(taught, "patterns/P-001.json")
    assert pattern["level"] == "L2"
    assert pattern["source"] == "llm"
    assert pattern["degraded"] is False
    assert pattern["confidence"] == 0.9


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--level L3 --confidence 1 --target ../../README", 1, "no other file"),
        ("--level L3 --confidence 1 --target ghost", 1, "no other file"),
        ("--level L3 --confidence 1", 2, "L3 needs it"),
        ("--level L1 --confidence nan", 2, "from 0 to 1"),
    ],
)
def test_a_bad_judgement_is_refused(taught, options, code, message):
    assert message in rejected(taught, "learn", "submit", "P-001", *options.split(), code=code)


def test_an_applied_pattern_cannot_be_judged_again(applied):
    assert "is applied" in rejected(applied, "learn", "submit", "P-001", "--level", "L2", "--confidence", "1")


def test_a_dry_run_writes_nothing(five):
    before = tree(five.project)
    assert five.json("learn", "--dry-run")["promoted"] == 3
    assert tree(five.project) == before


def test_the_budget_defers_the_patterns_with_fewest_signals(five):
    rows = five.json("learn")["patterns"]
    assert [row["count"] for row in rows] == [7, 6, 5, 4, 3]
    assert [row["deferred"] for row in rows] == [None, None, None, "budget", "budget"]


def test_a_second_run_in_one_session_gets_no_new_budget(five):
    first = five.json("learn")
    assert five.json("learn") == first
    assert five.harness("learn").endswith("candidates: 5, promoted: 3, degraded: 3, deferred: 2\n")


def test_the_next_session_briefs_what_was_deferred(five):
    five.harness("learn")
    session(five)
    assert five.json("learn")["promoted"] == 5


def test_a_person_sees_and_approves_what_the_budget_defers(five):
    assert "harness learn approve P-005" in five.harness("learn")
    assert "Applied P-005" in five.harness("learn", "approve", "P-005")


def test_a_deferred_pattern_cannot_be_judged(five):
    five.harness("learn")
    assert "deferred" in rejected(five, "learn", "submit", "P-004", "--level", "L1", "--confidence", "1")


def test_an_id_that_a_teammate_has_used_is_passed_over(shop):
    shop.git("commit", "--allow-empty", "--message", "learn: apply P-007")
    session(shop, *["npm install"] * 3)
    assert shop.json("learn")["patterns"][0]["id"] == "P-008"


def test_a_corrupt_ledger_is_named_and_left_alone(shop):
    ledger = shop.put(".harness/learning/ledger.json", "{torn")
    assert "ledger.json is corrupt" in rejected(shop, "learn")
    assert ledger.read_text() == "{torn"


def test_two_modes_at_once_are_a_usage_error(bare):
    assert "Give one of" in rejected(bare, "learn", "--dry-run", "--retract-check", code=2)


@settings(max_examples=25)
@given(st.text(min_size=1, max_size=30), st.text(min_size=1, max_size=30), st.booleans())
def test_a_briefing_holds_only_ids_counts_and_hashes(tmp_path_factory, text, branch, is_edit):
    root = tmp_path_factory.mktemp("learn")
    project = Project(str(root))
    log = transcripts.begin("claude", root / "t.jsonl", "s", root).prompt(text)
    folder = text.replace("/", "").replace("\0", "")
    for _ in range(3):
        if is_edit:
            log.edit(f"d{folder}/a.py", "refused")
        else:
            log.shell(f"tool --x\n{text}", "", "refused")
    Session(project, text).point_to("claude", str(log.path))
    Session(project, text).note_place(project.root, f"x{branch}")

    promotion.run(project, text, [], sys.maxsize, dry_run=False)

    lines = [line for path in root.glob(".harness/learning/queue/*.md") for line in path.read_text().splitlines()]
    assert lines
    assert [line for line in lines if not BRIEFING_LINE.fullmatch(line)] == []
