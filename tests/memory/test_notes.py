import json

import pytest

from harness.memory import entries
from harness.project import inbox
from tests.memory.support import NOTES, SHARED, manifest
from tests.support import rejected


def test_a_note_takes_its_feature_from_the_branch_and_its_paths_from_the_folder(shop):
    shop.git("switch", "--quiet", "-c", "feat/refunds")
    note = shop.json("remember", "Slow", "--file", "cart.py", "--tag", "t", cwd=shop.project / "src")
    assert note["kind"] == "observation"
    assert note["feature"] == "refunds"
    assert note["files"] == ["src/cart.py"]
    assert note["tags"] == ["t"]


def test_a_personal_decision_is_private_and_out_of_git(shop):
    shop.harness("remember", "Mine", "--kind", "decision", "--personal")
    assert shop.git("status", "--porcelain") == ""
    assert (shop.project / NOTES).stat().st_mode & 0o777 == 0o600


def test_a_decision_goes_to_the_committed_file(shop):
    shop.harness("remember", "Use cents", "--kind", "decision")
    assert shop.git("status", "--porcelain") == f"?? {SHARED}\n"


def test_a_decision_is_recalled_on_a_branch_that_lacks_its_commit(shop):
    shop.git("switch", "--quiet", "-c", "feat/refunds")
    shop.harness("remember", "Use cents", "--kind", "decision")
    shop.commit("Decide")
    shop.git("switch", "--quiet", "main")
    assert "Use cents" in shop.harness("recall")


def test_personal_files_stay_ignored_on_a_branch_older_than_init(shop):
    shop.harness("remember", "A note")
    shop.git("checkout", "--quiet", "HEAD~1")
    assert shop.git("status", "--porcelain") == ""
    assert "A note" in shop.harness("recall")


def test_a_note_that_waits_in_the_inbox_is_already_recalled(project):
    inbox.leave(project, "entries", {"rows": [entries.note("observation", "Waiting")]})
    assert manifest(project) == ["Waiting"]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (("remember", "x", "--details", "y" * 70_000), 1, "64 KB"),
        (("remember", " "), 2, "empty"),
        (("recall", "OBS-20260101-aaaa"), 1, "No entry has the id"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shop, project, arguments, code, cause):
    assert cause in rejected(shop, *arguments, code=code)
    assert manifest(project) == []


def test_recall_outside_a_project_points_to_init(bare):
    assert "harness init" in rejected(bare, "recall", cwd=bare.home)


def test_two_branches_that_add_decisions_merge_cleanly(shop):
    for branch in ("one", "two"):
        shop.git("switch", "--quiet", "-c", branch, "main")
        shop.harness("remember", f"Decided on {branch}", "--kind", "decision")
        shop.commit("Decide")
    shop.git("merge", "--quiet", "--no-edit", "one")
    assert (shop.project / SHARED).read_text().count("Decided on") == 2


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(lambda text: "\ufeff" + text, id="BOM"),
        pytest.param(lambda text: "\n \n" + text.replace("\n", "\n\n"), id="blank lines"),
        pytest.param(str.rstrip, id="no last newline"),
    ],
)
def test_a_hand_edited_file_reads_the_same(shop, saved):
    rows = [{"ts": f"2020-0{n}-01 09:00+02:00", "kind": "decision", "summary": f"Rule {n}", "extra": n} for n in (1, 2)]
    shop.put(SHARED, saved("".join(json.dumps(row) + "\n" for row in rows)))
    shop.harness("remember", "Rule 3", "--kind", "decision")
    found = [(entry["summary"], entry.get("extra")) for entry in shop.json("recall")]
    assert found == [("Rule 3", None), ("Rule 2", 2), ("Rule 1", 1)]


def test_a_line_that_does_not_parse_is_named_and_the_rest_is_read(shop):
    shop.put(SHARED, '{"kind": " Decision", "summary": "Good"}\n{"summary": "Bad",}\n')
    done = shop.attempt("recall")
    assert 'kind=decision date=unknown focus="Good"' in done.stdout
    assert "decisions.jsonl:2: skipped" in done.stderr


def test_the_list_names_a_shared_line_that_it_had_to_leave_out(shop):
    shop.harness("remember", "--always", "Lint before you push")
    shop.put(SHARED, (shop.project / SHARED).read_text().replace("}\n", "},\n"))
    assert "left out: 1." in shop.attempt("notes").stderr


def test_a_broken_personal_line_is_named(shop):
    shop.put(".harness/memory/sessions/recall/observations.jsonl", '{"summary": "Whole"}\n{"summary": "Tor\n')
    assert "observations.jsonl has lines that do not parse, which are left out: 2." in shop.attempt("notes").stderr
