"""A summary that an earlier release stored still gives a scratchpad and a title, with no transcript."""

from harness.base import filled
from harness.session import scratchpad, summary
from harness.store.old_summary import converted, converted_turn
from tests.session.pads import begin, folded

EARLY = "2026-03-04T10:00:00.000Z"
LATE = "2026-03-04T11:00:00.000Z"


def read(tmp_path, old):
    session = folded(begin("claude", tmp_path))
    loaded = filled(summary.Summary, converted(old))
    return scratchpad.title(session, loaded), scratchpad.sections(session, loaded)


def test_one_with_exchanges(tmp_path):
    exchanges = [
        {"text": "Add partial refunds", "role": "task", "number": 1, "ts": EARLY, "commits": ["Split payments"]},
        {"text": '{"task_id":"b1","task_type":"local_bash"}', "role": "task", "number": 2, "ts": EARLY},
        {"text": "yes", "role": "go-on", "number": 3, "ts": LATE, "answers": "Lock the row?"},
    ]
    failed = {"words": ["make", "test"], "folder": "", "ts": EARLY, "turn": 3}
    old = {"exchanges": exchanges, "reply": "Locked.", "reply_turn": 3, "failed_checks": [failed], "edit_ts": LATE}
    title, pad = read(tmp_path, old)
    assert title == "Split payments"
    assert pad["objective"] == [
        'Last asked: "yes" in answer to "Lock the row?"',
        'Before that: "Add partial refunds"',
        'Commit: "Split payments"',
    ]
    assert pad["last"] == ['Answered: "Locked."']
    assert pad["blockers"] == ["Failed before the last edit, not run since: `make test`"]


def test_one_of_the_first_release(tmp_path):
    old = {"objective": "Add partial refunds", "prompt": "commit it", "failing": [{"command": "make"}]}
    title, pad = read(tmp_path, old)
    assert title == "Add partial refunds"
    assert pad["objective"] == ['Last asked: "commit it"', 'Before that: "Add partial refunds"']
    assert pad["blockers"] == ["Still failing: `make`"]


def test_a_turn_that_the_transcript_did_not_have_yet():
    asked = {"text": "Add partial refunds", "role": "task", "brings_plan": False}
    answer = {"ts": LATE, "text": "Added.", "next": "The lock is next.", "question": "", "subjects": "lock"}
    assert converted_turn({"ts": EARLY, "asked": asked, "answer": answer}) == {
        "ts": EARLY,
        "asked": {"text": "Add partial refunds", "headline": "Add partial refunds", "brings_plan": False},
        "answer": {"ts": LATE, "text": "Added. […] The lock is next.", "question": ""},
    }
