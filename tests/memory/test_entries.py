import re

import pytest

from harness.base import HarnessError, UsageError
from harness.memory import entries
from tests.memory.support import LONG_AGO


def test_a_new_note_has_the_documented_keys_in_order():
    note = entries.note("failure", "Broke", tags=["t"])
    assert list(note) == ["id", "ts", "kind", "summary", "details", "feature", "files", "tags", "source"]


@pytest.mark.parametrize(("kind", "prefix"), [("observation", "OBS"), ("decision", "DEC"), ("failure", "FAIL")])
def test_an_id_tells_the_kind_and_the_date(kind, prefix):
    assert re.fullmatch(rf"{prefix}-\d{{8}}-[0-9a-f]{{8}}", entries.note(kind, "Text")["id"])


def test_the_same_seed_gives_the_same_id():
    ids = {entries.snapshot({"focus": "Work"}, ts=LONG_AGO, seed="same")["id"] for _ in range(2)}
    assert len(ids) == 1


def test_a_note_without_text_is_refused():
    with pytest.raises(UsageError, match="empty"):
        entries.note("observation", " ")


def test_an_entry_over_the_limit_is_refused():
    with pytest.raises(HarnessError, match="64 KB"):
        entries.note("observation", "Big", details="y" * 70_000)


def test_reading_adds_nothing_to_a_note_of_ours():
    note = entries.note("decision", "Use cents")
    assert entries.complete(dict(note)) == note


def test_a_bare_row_is_read_as_a_whole_observation():
    assert entries.complete({"id": 7, "summary": "Bare", "own": [1]}) == {
        "id": "7",
        "ts": "",
        "kind": "observation",
        "summary": "Bare",
        "details": "",
        "feature": None,
        "files": [],
        "tags": [],
        "source": "",
        "own": [1],
    }


def test_a_bare_snapshot_gets_its_lists_but_no_branch():
    snapshot = entries.complete({"kind": " Session-Snapshot", "focus": "Work"})
    assert snapshot["open_problems"] == []
    assert "branch" not in snapshot


def test_a_row_without_an_id_gets_the_one_that_the_first_release_derived():
    row = {"ts": LONG_AGO, "kind": "decision", "summary": "Use cents"}
    assert entries.complete(row)["id"] == "DEC-20200101-bcd5e66a"


@pytest.mark.parametrize(
    ("stored", "texts"),
    [(None, []), ("one", ["one"]), (["a", "", 2], ["a", "2"]), ([{"what": "w"}, {"other": "o"}], ["w"])],
)
def test_a_list_is_read_however_it_was_written(stored, texts):
    assert entries.listed({"open_problems": stored}, "open_problems", "what") == texts


@pytest.mark.parametrize("word", ["OBS-1", "dec-20260101-ab", "SS-undated-ab"])
def test_words_that_look_like_ids(word):
    assert entries.looks_like_id(word)


@pytest.mark.parametrize("word", ["fail-fast", "UTF-8", "DEC"])
def test_words_that_look_like_no_id(word):
    assert not entries.looks_like_id(word)


def test_a_body_shows_each_key_with_a_value_indented():
    row = {"id": "X-1", "ts": LONG_AGO, "summary": "One\n[X-2] two", "own": [{"a": 1, "b": None}], "none": []}
    assert entries.body(entries.complete(row)).split("\n")[1:] == [
        f"  ts: {LONG_AGO}",
        "  summary: One",
        "      [X-2] two",
        "  own:",
        "    - a: 1",
    ]
