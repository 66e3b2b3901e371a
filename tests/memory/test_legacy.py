import json

from harness.memory import legacy
from tests.memory.support import LONG_AGO, headlines, manifest, put_rows, read


def put_checkpoint(place, name, **fields):
    place.put(f".harness/state/workflow-checkpoints/{name}.json", json.dumps(fields))


def log_decision(place, text):
    heading = "| Time | Feature | Stage | By | Decision |\n|---|---|---|---|---|\n"
    place.put(".harness/memory/decision-log.md", f"{heading}| {LONG_AGO} | tax | 2 | user | {text} |\n")


def test_a_row_of_the_decision_log_is_a_decision(bare, project):
    log_decision(bare, r"Use a \| b")
    (entry,) = read(project).live
    assert entry["summary"] == "Use a | b"
    assert entry["feature"] == "tax"
    assert entry["details"] == "Stage 2, by user. Evidence: —"


def test_a_checkpoint_adds_only_the_decisions_that_the_log_lacks(bare, project):
    log_decision(bare, "Logged")
    decisions = [{"at": LONG_AGO, "decision": "Logged"}, {"at": LONG_AGO, "decision": "Unlogged"}, "no object"]
    put_checkpoint(bare, "_archived/tax", decisions=decisions)
    assert [row["summary"] for row in legacy.notes(project)] == ["Logged", "Unlogged"]


def test_a_checkpoint_whose_decisions_are_no_list_costs_no_other_note(bare, project):
    log_decision(bare, "Logged")
    put_checkpoint(bare, "tax", decisions=3)
    assert manifest(project) == ["Logged"]


def test_an_old_note_of_the_flat_file_is_kept_but_is_not_recent(bare, project):
    put_rows(bare, ".harness/memory/observations.jsonl", {"ts": LONG_AGO, "summary": "Old"})
    assert headlines(read(project).entries) == ["Old"]
    assert read(project).recent == []


def test_the_branchs_checkpoint_beats_a_later_one_of_the_feature(bare, project):
    put_checkpoint(bare, "a", branch="fix/tax", feature="vat", last_activity_at="2020")
    put_checkpoint(bare, "b", branch="other", feature="tax", last_activity_at="2021")
    assert legacy.checkpoint(project, "fix/tax", "tax")["feature"] == "vat"


def test_without_one_of_the_branch_the_features_latest_checkpoint_counts(bare, project):
    put_checkpoint(bare, "a", feature="tax", last_activity_at="2021")
    put_checkpoint(bare, "b", feature="tax", last_activity_at="2020")
    assert legacy.checkpoint(project, "fix/tax", "tax")["last_activity_at"] == "2021"


def test_a_checkpoint_in_words_names_what_it_has():
    point = {"current_stage": 5, "stage_in_progress": {"resume_hint": "Test", "files_remaining_list": ["a", "b"]}}
    assert legacy.checkpoint_in_words(point) == "stage 5; next: Test; files left: a, b"
