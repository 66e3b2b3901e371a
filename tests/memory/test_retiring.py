import pytest

from harness.base import HarnessError
from harness.memory import entries, writer
from harness.project import Project
from tests.memory.support import ARCHIVE, LONG_AGO, NOTES, SHARED, headlines, manifest, put_rows, read


def decide(project, text, *, personal=False, supersedes=None):
    note = entries.note("decision", text, personal=personal)
    writer.remember(read(project), note, personal=personal, supersedes=supersedes)
    return note["id"]


def line_of(project, reference):
    (entry,) = read(project).find(reference)
    return entries.line(entry)


def teammates_manifest(place):
    clone = place.folder / "clone"
    (clone / SHARED).parent.mkdir(parents=True)
    (clone / SHARED).write_bytes((place.project / SHARED).read_bytes())
    return manifest(Project(str(clone)))


def test_a_superseded_decision_leaves_the_manifest_and_names_its_successor(project):
    first = decide(project, "Use floats")
    second = decide(project, "Use cents", supersedes=first)
    assert manifest(project) == ["Use cents"]
    assert line_of(project, first).endswith(f"(superseded by {second})")


def test_a_shared_decision_is_superseded_for_the_team(bare, project):
    decide(project, "Use cents", supersedes=decide(project, "Use floats"))
    assert teammates_manifest(bare) == ["Use cents"]


def test_a_personal_decision_supersedes_nothing_for_the_team(bare, project):
    decide(project, "Use cents", personal=True, supersedes=decide(project, "Use floats"))
    assert teammates_manifest(bare) == ["Use floats"]


def test_forgetting_a_decision_that_another_branch_shared_is_shared(bare, project):
    decision = decide(project, "Use floats")
    (bare.project / SHARED).unlink()
    writer.forget(read(project), decision)
    assert decision in (bare.project / SHARED).read_text()


def test_forgetting_a_personal_decision_commits_nothing(bare, project):
    decision = decide(project, "Mine", personal=True)
    writer.forget(read(project), decision)
    assert not (bare.project / SHARED).exists()


def test_forgetting_twice_writes_one_retirement(bare, project):
    decision = decide(project, "Use floats")
    writer.forget(read(project), decision)
    writer.forget(read(project), decision)
    assert (bare.project / NOTES).read_text().count('"retirement"') == 1


def test_an_archived_entry_can_be_forgotten(bare, project):
    put_rows(bare, ARCHIVE, {"id": "OBS-1", "ts": LONG_AGO, "summary": "Use an abacus"})
    writer.forget(read(project), "obs-1")
    assert line_of(project, "OBS-1").endswith("(retired)")


def test_superseding_an_unknown_id_saves_nothing(project):
    with pytest.raises(HarnessError, match="No entry has the id DEC-1"):
        decide(project, "Use cents", supersedes="DEC-1")
    assert read(project).entries == []


class TestTwoEntriesWithOneId:
    @pytest.fixture(autouse=True)
    def twins(self, bare):
        first = {"id": "DEC-1", "kind": "decision", "ts": LONG_AGO, "summary": "First"}
        put_rows(bare, NOTES, first, first | {"ts": "2020-02-02T00:00:00Z", "summary": "Second"})

    def test_are_both_found(self, project):
        assert headlines(read(project).find("DEC-1")) == ["First", "Second"]

    def test_are_not_forgotten_by_the_id_alone(self, project):
        with pytest.raises(HarnessError, match=f"Name one of DEC-1@{LONG_AGO}, "):
            writer.forget(read(project), "DEC-1")

    def test_are_told_apart_by_their_time(self, project):
        writer.forget(read(project), f"DEC-1@{LONG_AGO}")
        assert manifest(project) == ["Second"]
