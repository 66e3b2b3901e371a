import pytest

from harness.base import steps
from harness.insight import coding, grades
from harness.test_bed import transcripts
from tests.insight.support import scores

MISSING = ("cat gone.py", "cat: gone.py: No such file or directory", "failed")
WORK = ["rg total", "sed -n 1,9p a.py", "EDIT a.py", "pytest", "git commit -m 'Fix the total'"]


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        pytest.param(["git status", "rg total", "cat a.py"], [20, 20, 20, 20, 0], id="discovery"),
        pytest.param(["git status", "NEW b.py", "EDIT b.py", "make test"], [20, 10, 20, 20, 0], id="creation"),
        pytest.param([MISSING, "find . -name a.py", "head a.py"], [20, 20, 20, 20, 10], id="recovery"),
        pytest.param(["pytest --help", *WORK], [20] * 5, id="lifecycle"),
        pytest.param(
            ["cat .agents/skills/a/SKILL.md", "harness recall x", *WORK, "EDIT a.py", "harness handoff"],
            [20] * 5,
            id="several",
        ),
        pytest.param(["NEW b.py", "rg x", "pytest", "EDIT b.py"], [0, 15, 20, 20, 0], id="unprepared and unchecked"),
        pytest.param(["ls -R", "rg x", "cat a.py"], [20, 13, 20, 20, 0], id="dumping"),
        pytest.param(
            ["git diff", "EDIT a.py", "pytest", "git commit -m wip", "git commit -m ''"],
            [20, 10, 7, 20, 0],
            id="sloppy",
        ),
        pytest.param([MISSING, *["make"] * 4, "rg x"], [20, 20, 20, 15, 0], id="unrecovered"),
        pytest.param([("pytest", "no", "failed")] * 3, [20, 10, 20, 15, 0], id="blind retry"),
        pytest.param(
            ["cat a.py", ("pytest", "no", "failed"), "EDIT a.py", ("pytest", "no", "failed")],
            [20, 15, 20, 20, 0],
            id="retry",
        ),
    ],
)
def test_a_way_of_working_gets_its_scores_on_each_host(tmp_path, host, moves, expected):
    log = transcripts.begin(host, tmp_path / "t.jsonl", "s", tmp_path).prompt("Work")
    for move in moves:
        play(log, move)
    grade = grades.of_transcript(str(log.path))
    assert scores(grade) == expected
    assert grade["entryCount"] == len(moves)
    assert grade["confidence"] == "ESTIMATED"


def play(log, move):
    """A move is `EDIT path`, `NEW path`, a command, or a command with its output and outcome."""
    if isinstance(move, tuple):
        log.shell(*move)
    elif move.startswith(("EDIT ", "NEW ")):
        verb, path = move.split()
        log.edit(path, new=verb == "NEW")
    else:
        log.shell(move)


def call(*acts, **fields):
    return steps.call("tool") | {"acts": list(acts), "outcome": "ok", "chars": 1} | fields


@pytest.mark.parametrize("fields", [{"agent": "sub"}, {"chars": None}], ids=["a subagent's", "seen by a hook alone"])
def test_a_call_that_the_transcript_lacks_is_not_graded(fields):
    assert coding.calls_in([call("read", **fields)]) == []


@pytest.mark.parametrize("outcome", ["denied", "refused", "failed"])
def test_an_edit_that_did_not_happen_changed_nothing(outcome):
    discipline, *_ = coding.score([call("change", outcome=outcome)])
    assert discipline.evidence == ["nothing was changed"]


def test_an_edit_before_a_failing_check_on_the_same_line_took_effect():
    discipline, *_ = coding.score([call("change", "check", outcome="failed")])
    assert discipline.evidence == ["checked or handed off after the last edit"]


def test_a_one_word_item_of_a_plan_costs_once_however_often_the_plan_is_written():
    plan = steps.plan({"1": ["Fix", "pending"], "2": ["Test the total", "pending"]}, replace=True)
    _, _, hygiene, _, _ = coding.score([plan, plan])
    assert hygiene.score == 15
