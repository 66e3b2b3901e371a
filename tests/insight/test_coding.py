import pytest

from harness.base import steps
from harness.insight import coding, grades
from harness.test_bed import transcripts
from tests.insight.support import scores

MISSING = ("cat gone.py", "cat: gone.py: No such file or directory", "failed")
FAILING = ("pytest", "no", "failed")
WORK = ["rg total", "sed -n 1,9p a.py", "EDIT a.py", "pytest", "git commit -m 'Fix the total'"]


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        pytest.param(["git log -3"], [20] * 5, id="a question that needs no file"),
        pytest.param(["git status", "NEW b.py", "EDIT b.py", "mise run test"], [20] * 5, id="creation"),
        pytest.param([MISSING, "find . -name a.py", "head a.py"], [20] * 5, id="recovery"),
        pytest.param(WORK, [20] * 5, id="lifecycle"),
        pytest.param([*WORK, "EDIT a.py", "harness handoff"], [20] * 5, id="handed off"),
        pytest.param([*WORK, "NEW README.md"], [20] * 5, id="prose after the check"),
        pytest.param([*WORK, "NEW /home/me/.agent/try.py"], [20] * 5, id="a file outside the work"),
        pytest.param([*WORK, "gofmt -w a.go", "git merge main"], [20] * 5, id="tidying after the check"),
        pytest.param(["cat a.py", "EDIT a.py", "python3 a.py"], [20] * 5, id="the code is run"),
        pytest.param(["git init x && git -C x commit -m init"], [20] * 5, id="a trial repository"),
        pytest.param(["NEW b.py", "pytest"], [20] * 5, id="a new file needs no look"),
        pytest.param([*WORK, "rm old.py", "git checkout -- b.py"], [20] * 5, id="files removed and put back"),
        pytest.param([*WORK, "EDIT a.py"], [10, 20, 20, 20, 20], id="unchecked"),
        pytest.param(["EDIT a.py", "pytest"], [10, 15, 20, 20, 20], id="unprepared"),
        pytest.param(["find docs -type f", "EDIT a.md"], [20, 20, 17, 20, 20], id="unseen"),
        pytest.param(["ls -R", "rg x", "cat a.py"], [20, 13, 20, 20, 20], id="dumping"),
        pytest.param(["find docs -type f"], [20] * 5, id="a look into a small folder"),
        pytest.param(["git commit -m wip", "git commit -m ''"], [20, 20, 10, 20, 20], id="sloppy"),
        pytest.param([MISSING, *["make"] * 4, "rg x"], [20, 20, 20, 15, 20], id="unrecovered"),
        pytest.param([FAILING] * 3, [20, 20, 20, 15, 20], id="blind retry"),
        pytest.param(["cat a.py", FAILING, "EDIT a.py", FAILING], [20] * 5, id="retry"),
        pytest.param([(f"gh api {n}", "no", "failed") for n in "abc"], [20, 20, 20, 20, 10], id="guessing"),
        pytest.param([("cat a.py", "x" * 4000)] * 3, [20, 20, 20, 20, 10], id="rereading"),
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


@pytest.mark.parametrize("outcome", ["refused", "denied", "failed"])
def test_an_edit_that_was_turned_down_is_not_called_unseen(tmp_path, host, outcome):
    log = transcripts.begin(host, tmp_path / "t.jsonl", "s", tmp_path).prompt("Work")
    log.shell("find docs -type f").edit("a.py", outcome)
    assert grades.of_transcript(str(log.path))["flags"] == []


def test_a_transcript_that_begins_midway_is_not_called_unprepared(tmp_path):
    log = transcripts.begin("claude", tmp_path / "t.jsonl", "s", tmp_path)
    log.prompt("Read it").shell("cat a.py").prompt("Go on").edit("a.py").shell("pytest")
    rows = log.path.read_text().splitlines(keepends=True)
    log.path.write_text("".join(rows[next(at for at, row in enumerate(rows) if "Go on" in row) :]))
    assert grades.of_transcript(str(log.path))["flags"] == []


@pytest.mark.parametrize(("new", "discipline"), [("# Rounds up.\nx = 1", 20), ("# Rounds up.\nx = 2", 10)])
def test_only_a_replacement_that_changes_code_asks_for_a_check(tmp_path, new, discipline):
    log = transcripts.begin("claude", tmp_path / "t.jsonl", "s", tmp_path).prompt("Work").shell("cat a.py")
    log.tool("Edit", {"file_path": str(tmp_path / "a.py"), "old_string": "x = 1", "new_string": new}, "", "ok")
    assert scores(grades.of_transcript(str(log.path)))[0] == discipline


def test_a_patch_of_comments_asks_for_no_check(tmp_path):
    log = transcripts.begin("codex", tmp_path / "t.jsonl", "s", tmp_path).prompt("Work").shell("cat a.go")
    log.edit("a.go", text="// Rounds up.")
    assert grades.of_transcript(str(log.path))["flags"] == []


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


@pytest.mark.parametrize(
    "fields", [{"inherited": True}, {"chars": None}], ids=["a fork's copy", "seen by a hook alone"]
)
def test_a_call_that_is_not_in_the_sessions_own_record_is_not_graded(fields):
    assert coding.calls_in([call("read", **fields)]) == []


@pytest.mark.parametrize("outcome", ["denied", "refused", "failed"])
def test_an_edit_that_did_not_happen_changed_nothing(outcome):
    discipline, *_ = coding.score([call("change", edits=["/p/a.py"], outcome=outcome)])
    assert discipline.evidence == ["no code was changed"]


def test_an_edit_before_a_failing_check_on_the_same_line_took_effect():
    discipline, *_ = coding.score([call("change", "check", edits=["/p/a.py"], outcome="failed")])
    assert discipline.evidence == ["checked or handed off after the last edit"]


def test_a_one_word_item_of_a_plan_costs_once_however_often_the_plan_is_written():
    plan = steps.plan({"1": ["Fix", "pending"], "2": ["Test the total", "pending"]}, replace=True)
    _, _, hygiene, _, _ = coding.score([plan, plan])
    assert hygiene.score == 15


def test_a_subagents_check_counts_as_the_sessions():
    discipline, *_ = coding.score([call("read"), call("change", edits=["/p/a.py"]), call("check", agent="sub")])
    assert discipline.flags == []


def test_a_retry_with_escalation_is_not_blind():
    *_, errors, _ = coding.score([call("run", outcome="failed"), call("run", outcome="failed", escalated=True)])
    assert errors.flags == []


def test_a_retry_after_the_person_spoke_is_not_blind():
    prompt = steps.prompt("I started the server") | {"ts": "2"}
    *_, errors, _ = coding.score([call("run", outcome="failed", ts="1"), prompt, call("run", outcome="failed", ts="3")])
    assert errors.flags == []


def test_a_fork_is_not_told_to_read_what_its_parent_may_have():
    dimensions = coding.score([call("change", edits=["/p/a.py"]), call("check")], is_fork=True)
    assert [flag for dimension in dimensions for flag in dimension.flags] == []
