import json

import pytest

from harness.base import HarnessError
from harness.insight import grades
from tests.insight.support import scores

DISCIPLINE, DISCOVERY, HYGIENE, ERRORS, DISCLOSURE = range(5)


def op(name, code=0, **params):
    domain, _, operation = name.partition(".")
    return {
        "domain": domain,
        "operation": operation,
        "params": params,
        "result": {"success": not code, "exitCode": code},
    }


def add(title, description="Described", **more):
    return op("tasks.add", title=title, description=description, **more)


def grade_rows(tmp_path, rows):
    """Grade the rows as an editor on Windows would save them."""
    path = tmp_path / "entries.jsonl"
    path.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    return grades.of_entries(str(path))


def cleo(tmp_path, entries, gateway="query"):
    rows = []
    for second, entry in enumerate(entries):
        row = op(entry) if isinstance(entry, str) else entry
        rows.append(row | {"timestamp": f"2026-01-01T00:00:{second:02}Z", "metadata": {"gateway": gateway}})
    return grade_rows(tmp_path, rows)


LIFECYCLE = ["admin.help", "tasks.find", "tasks.show", "tasks.update", "tasks.complete", "tasks.find"]


@pytest.mark.parametrize(
    ("middle", "gateway", "total", "letter"),
    [
        (["admin.dash", "tasks.find", "tasks.show"], "query", 90, "A"),
        (["admin.dash", "tasks.find", "tasks.show"], None, 80, "B"),
        (["tasks.exists", add("a"), add("b", parent="T1")], "query", 80, "B"),
        ([op("tasks.show", 4), "tasks.find", add("a")], "query", 90, "A"),
        (LIFECYCLE, "query", 100, "A"),
        ([*LIFECYCLE, "session.record.decision", "session.status"], "query", 100, "A"),
    ],
)
def test_a_whole_session_gets_its_total_and_letter(tmp_path, middle, gateway, total, letter):
    grade = cleo(tmp_path, ["session.list", *middle, "session.end"], gateway)
    assert sum(scores(grade)) == total
    assert grade["totalScore"] == total
    assert grade["letter"] == letter


@pytest.mark.parametrize(
    ("entries", "dimension", "score"),
    [
        (["tasks.find", "session.list"], DISCIPLINE, 0),
        (["tasks.find", op("tasks.list", 1)], DISCOVERY, 8),
        (["tasks.find"] * 4 + ["tasks.list"], DISCOVERY, 15),
        (["tasks.find"] * 3 + ["tasks.list"] * 7, 1, 5),
        ([add("a", " "), add("b", None, parent="T1")], HYGIENE, 7),
        ([add(str(n), "") for n in range(5)], HYGIENE, 0),
        ([op("tasks.show", 4), *["admin.dash"] * 4, "tasks.find"], ERRORS, 15),
        ([op("tasks.show", 4), *["admin.dash"] * 3, "tasks.exists"], ERRORS, 20),
        ([add("Same"), add(" same "), add("SAME")], ERRORS, 15),
        (["admin.dash"], DISCLOSURE, 10),
        (["tools.skill.show"], DISCLOSURE, 20),
    ],
)
def test_a_habit_decides_its_dimension(tmp_path, entries, dimension, score):
    assert scores(cleo(tmp_path, entries))[dimension] == score


def test_no_entries_score_nothing(tmp_path):
    grade = cleo(tmp_path, [])
    assert grade["totalScore"] == 0
    assert grade["letter"] == "F"
    assert len(grade["flags"]) == 1
    assert grade["score_per_1k_tokens"] is None


def test_tokens_are_a_coarse_estimate_from_the_calls(tmp_path):
    grade = cleo(tmp_path, ["tasks.find", "tasks.list", "admin.help", "tasks.show"])
    assert grade["tokens"] == 5150
    assert grade["confidence"] == "COARSE"


def test_entries_are_graded_in_the_order_of_their_times(tmp_path):
    rows = [op("tasks.find") | {"timestamp": "2026-01-02"}, op("session.list") | {"timestamp": "2026-01-01"}]
    assert scores(grade_rows(tmp_path, rows))[DISCIPLINE] == 10


def test_entries_of_which_one_has_no_time_are_graded_in_the_files_order(tmp_path):
    rows = [op("session.list") | {"timestamp": "2026-01-02"}, op("tasks.find")]
    assert scores(grade_rows(tmp_path, rows))[DISCIPLINE] == 10


def test_the_session_is_named_by_its_entries(tmp_path):
    assert grade_rows(tmp_path, [op("tasks.find") | {"sessionId": "s-1"}])["sessionId"] == "s-1"


def test_a_row_that_is_no_entry_is_named(tmp_path):
    with pytest.raises(HarnessError, match=r"entries\.jsonl:3: an entry needs"):
        grade_rows(tmp_path, [op("tasks.find"), {"type": "user"}])


@pytest.mark.parametrize("false", ["false", "False", "0"])
def test_numbers_and_truth_values_written_as_text_score_the_same(tmp_path, false):
    typed = op("tasks.add", 4, title="Undescribed")
    as_text = typed | {"result": {"success": false, "exitCode": "4"}}
    assert scores(grade_rows(tmp_path, [as_text])) == scores(grade_rows(tmp_path, [typed]))
