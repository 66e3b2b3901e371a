import pytest

from harness import api
from harness.base import jsonl
from harness.memory import entries, hints
from tests.memory.support import ARCHIVE, LONG_AGO, SHARED, manifest, put_rows


def note(project, text, kind="decision", **options):
    return api.remember(project, None, text, kind=kind, **options)["entry"]["id"]


def sharing(project):
    return [(each["summary"], each["shared"]) for each in api.notes(project)]


def test_the_commands_list_edit_share_and_unshare_a_failure(shop):
    failure = shop.json("remember", "Retries double it", "--kind", "Failure", "--file", "@src/*.{py,ts}")["id"]
    shop.harness("notes", "share", failure[-8:])
    shop.harness("notes", "edit", failure, "Retries double the charge")
    row = shop.harness("notes", "--kind", "FAILURE").splitlines()[1]
    assert row.split(maxsplit=4) == [failure, "failure", "you", "shared", "Retries double the charge"]
    shop.harness("notes", "unshare", failure)
    assert (shop.project / SHARED).read_text() == ""
    assert [each["shared"] for each in shop.json("notes")] == [False]


def test_a_teammates_note_stays_theirs_after_an_edit(bare, project):
    put_rows(bare, SHARED, {"id": "DEC-1", "ts": LONG_AGO, "kind": "decision", "summary": "Use floats"})
    bare.git("add", "--all")
    bare.git("commit", "-m", "Decide", "--author", "Teammate <teammate@example.invalid>")
    api.edit_note(project, "DEC-1", "Use cents")
    bare.commit("Edit")
    assert [(each["summary"], each["author"], each["mine"]) for each in api.notes(project)] == [
        ("Use cents", "Teammate", False)
    ]


def test_an_edit_leaves_other_lines_as_they_are(bare, project):
    bare.put(SHARED, "not json\r\n")
    api.edit_note(project, note(project, "Use floats"), "Use cents")
    assert (bare.project / SHARED).read_bytes().startswith(b"not json\r\n{")


def test_an_edited_note_of_the_archive_is_found_once(bare, project):
    put_rows(bare, ARCHIVE, {"id": "OBS-1", "ts": LONG_AGO, "summary": "Use an abacus"})
    api.edit_note(project, "OBS-1", "Use a big abacus")
    assert [each["summary"] for each in api.fetch(project, None, ["OBS-1"])["entries"]] == ["Use a big abacus"]
    assert len(api.browse(project, "abacus")) == 1


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda project, decision: api.edit_note(project, decision, "Use cents"), ("Use cents", True)),
        (api.unshare_note, ("Use floats", False)),
    ],
)
def test_a_change_survives_a_merge_with_a_branch_that_adds_a_decision(bare, project, change, expected):
    bare.put(".gitattributes", "*.jsonl merge=union\n")
    decision = note(project, "Use floats")
    bare.commit("Decide")
    bare.git("switch", "-c", "side")
    note(project, "Ship on Mondays")
    bare.commit("Add")
    bare.git("switch", "main")
    change(project, decision)
    bare.commit("Change")
    bare.git("merge", "--no-edit", "side")
    assert sharing(project) == [("Ship on Mondays", True), expected]


def test_an_unshared_note_can_be_shared_again(bare, project):
    decision = note(project, "Use cents")
    bare.commit("Decide")
    api.unshare_note(project, decision)
    api.share_note(project, decision)
    assert sharing(project) == [("Use cents", True)]


def test_unsharing_a_successor_gives_only_the_team_the_earlier_decision_back(bare, project):
    api.unshare_note(project, note(project, "Use cents", supersedes=note(project, "Use floats")))
    assert manifest(project) == ["Use cents"]
    assert [row["summary"] for row in jsonl.read(str(bare.project / SHARED))] == ["Use floats"]


def test_a_note_whose_files_are_gone_is_marked_wherever_it_shows(bare, project):
    failure = note(project, "Rounding loses money", "failure", files=["src/cart.py", "lib/*.py"])
    assert entries.STALE_MARK not in hints.for_prompt(project, 30, "rounding")[0][1]
    (bare.project / "src/cart.py").unlink()
    assert entries.STALE_MARK in hints.for_prompt(project, 30, "rounding")[0][1]
    for query in ("", "rounding", failure):
        assert entries.STALE_MARK in api.recall(project, None, query)["text"]
    assert entries.STALE_MARK in entries.line(api.browse(project)[0])
    assert [each["id"] for each in api.notes(project, only_stale=True)] == [failure]


@pytest.mark.parametrize("files", [[], ["src"], ["*.py"], ["src/**.py"], ["src/*.{ts,py}"], ["gone", "src/cart.py"]])
def test_a_note_with_a_file_left_is_not_stale(project, files):
    note(project, "Rounding loses money", files=files)
    assert api.notes(project, only_stale=True) == []


@pytest.mark.parametrize(("text", "is_twin"), [("Store prices as integer cents", True), ("Prices include VAT", False)])
def test_a_near_twin_is_pointed_out(project, text, is_twin):
    first = note(project, "Prices are integer cents")
    warnings = api.remember(project, None, text)["warnings"]
    assert (f"--supersedes {first}" in "".join(warnings)) == is_twin
