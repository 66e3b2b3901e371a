import pytest

from harness.memory import entries, writer
from tests.memory.support import ARCHIVE, LONG_AGO, NOTES, headlines, put_rows, read
from tests.support import Agent, plant, tree


def test_a_note_is_due_after_the_days_have_passed(bare, project):
    plant(bare, "failure", "Old", 31)
    plant(bare, "failure", "Fresh", 29)
    assert writer.archive_due(read(project)) == 1
    assert headlines(read(project).entries) == ["Fresh"]


@pytest.mark.parametrize(
    "row",
    [
        pytest.param({"kind": "decision", "ts": LONG_AGO}, id="a decision in force"),
        pytest.param({"kind": "retirement", "ts": LONG_AGO, "retires": "OBS-1"}, id="a retirement"),
        pytest.param({"summary": "Undated"}, id="no time"),
        pytest.param({"ts": "2020/..-01T00:00:00Z"}, id="a month that is a path"),
    ],
)
def test_what_is_never_archived(bare, project, row):
    put_rows(bare, NOTES, row)
    assert writer.archive_due(read(project)) == 0


def test_a_retired_decision_ages(bare, project):
    entry_id = plant(bare, "decision", "Use floats", 400)
    writer.forget(read(project), entry_id)
    assert writer.archive_due(read(project)) == 1


def test_a_line_moves_byte_for_byte_and_a_torn_one_stays(bare, project):
    line = f'{{ "ts" : "{LONG_AGO}", "novel": "kept" }}\n'
    notes = bare.put(NOTES, f"\ufeff{line}{{torn\n")
    writer.archive_due(read(project))
    assert (bare.project / ARCHIVE).read_text() == line
    assert notes.read_text() == "{torn\n"


def test_archiving_again_after_a_kill_before_the_rename_doubles_nothing(bare, project):
    row = {"id": "OBS-1", "ts": LONG_AGO}
    put_rows(bare, NOTES, row)
    writer.archive_due(read(project))
    after = tree(bare.project / ".harness/memory/sessions/archive")
    put_rows(bare, NOTES, row)
    writer.archive_due(read(project))
    assert tree(bare.project / ".harness/memory/sessions/archive") == after


def test_an_archived_row_without_an_id_is_found_by_its_derived_one(bare, project):
    row = {"ts": LONG_AGO, "summary": "Nameless"}
    put_rows(bare, ARCHIVE, row)
    assert headlines(read(project).find(entries.complete(row)["id"])) == ["Nameless"]


@pytest.mark.parametrize(("word", "is_id"), [("note-7", True), ("utf-8", False), ("note", False)])
def test_an_id_of_another_form_is_known_from_the_archive(bare, project, word, is_id):
    put_rows(bare, ARCHIVE, {"id": "note-7", "ts": LONG_AGO, "summary": "A note on utf-8"})
    assert read(project).is_id(word) is is_id


def test_a_session_start_archives_what_is_due_and_does_not_tell_of_it(shop):
    due = plant(shop, "failure", "Old", 31)
    assert due not in Agent(shop).start()
    assert due not in (shop.project / NOTES).read_text()


def test_recall_prints_the_unknown_keys_of_an_archived_entry(shop):
    due = plant(shop, "failure", "Old", 31, novel="kept")
    assert shop.json("archive") == {"archived": 1}
    assert shop.json("recall", due)["novel"] == "kept"
