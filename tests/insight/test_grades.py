import json

import pytest

from harness.insight import grades
from harness.test_bed.transcripts import Transcript
from tests.support import Agent, rejected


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


def cleo(tmp_path, entries, gateway="query"):
    rows = [op(each) if isinstance(each, str) else each for each in entries]
    dated = (
        row | {"timestamp": f"2026-01-01T00:00:{at:02}Z", "metadata": {"gateway": gateway}}
        for at, row in enumerate(rows)
    )
    (tmp_path / "e.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, dated)))
    return grades.of_entries(str(tmp_path / "e.jsonl"))


def scores(grade):
    found = [dimension["score"] for dimension in grade["dimensions"].values()]
    assert len(grade["flags"]) >= sum(score < 20 for score in found) and bool(grade["flags"]) == (sum(found) < 100)
    return found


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
def test_cleo_scenarios(tmp_path, middle, gateway, total, letter):
    grade = cleo(tmp_path, ["session.list", *middle, "session.end"], gateway)
    assert (sum(scores(grade)), grade["totalScore"], grade["letter"]) == (total, total, letter)


@pytest.mark.parametrize(
    ("entries", "dimension", "score"),
    [
        (["tasks.find", "session.list"], 0, 0),
        (["tasks.find", op("tasks.list", 1)], 1, 8),
        (["tasks.find"] * 4 + ["tasks.list"], 1, 15),
        (["tasks.find"] * 3 + ["tasks.list"] * 7, 1, 5),
        ([add("a", " "), add("b", None, parent="T1")], 2, 7),
        ([add(str(n), "") for n in range(5)], 2, 0),
        ([op("tasks.show", 4), *["admin.dash"] * 4, "tasks.find"], 3, 15),
        ([op("tasks.show", 4), *["admin.dash"] * 3, "tasks.exists"], 3, 20),
        ([add("Same"), add(" same "), add("SAME")], 3, 15),
        (["admin.dash"], 4, 10),
        (["tools.skill.show"], 4, 20),
    ],
)
def test_cleo_anti_patterns(tmp_path, entries, dimension, score):
    assert scores(cleo(tmp_path, entries))[dimension] == score


def test_no_entries_score_nothing_and_tokens_are_coarse(tmp_path):
    empty = cleo(tmp_path, [])
    assert (empty["totalScore"], empty["letter"], len(empty["flags"]), empty["score_per_1k_tokens"]) == (
        0,
        "F",
        1,
        None,
    )
    grade = cleo(tmp_path, ["tasks.find", "tasks.list", "admin.help", "tasks.show"])
    assert (grade["tokens"], grade["confidence"]) == (5150, "COARSE")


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
def test_coding_scenarios(tmp_path, host, moves, expected):
    log = Transcript(host, tmp_path / "t.jsonl", "s", tmp_path).prompt("Work")
    for move in moves:
        verb, _, path = str(move).partition(" ")
        if verb in ("EDIT", "NEW"):
            log.edit(path, new=verb == "NEW")
        else:
            log.shell(*move if isinstance(move, tuple) else (move,))
    grade = grades.of_transcript(str(log.path))
    assert scores(grade) == expected and grade["entryCount"] == len(moves) and grade["confidence"] == "ESTIMATED"


def test_the_command_grades_the_latest_session_saves_and_compares(shop):
    careless, careful = Agent(shop, "claude"), Agent(shop, "codex")
    for agent in (careless, careful):
        agent.prompt("Work")
        agent.log.shell("ls -R" if agent is careless else "rg x").edit("a.py")
        agent.stop(tokens=2000)
    grade = shop.json("grade")
    assert list(grade)[:9] == [
        "sessionId",
        "totalScore",
        "maxScore",
        "letter",
        "dimensions",
        "flags",
        "timestamp",
        "entryCount",
        "evaluator",
    ]
    assert [grade[key] for key in ("sessionId", "totalScore", "confidence", "score_per_1k_tokens")] == [
        careful.id,
        62,
        "REAL",
        31,
    ]
    assert shop.json("grade", "--transcript", str(careful.log.path))["dimensions"] == grade["dimensions"]
    assert shop.json("grade", "--list")[0] == grade
    sides = shop.json("grade", "--compare", careless.id, "branch=main")
    assert [(side["sessions"], side["totalScore"]) for side in sides.values()] == [(1, 47), (2, 54.5)]
    (shop.project / ".harness/metrics/GRADES.jsonl").unlink()
    (shop.project / ".harness/metrics/GRADES.jsonl").mkdir()
    done = shop.attempt("grade")
    assert done.stdout.startswith("C  62 / 100") and "not saved" in done.stderr


def test_tokens_from_an_otel_export(shop):
    agent = Agent(shop)
    agent.prompt("Work")

    def export(time):
        points = [
            {
                "attributes": [{"key": "session.id", "value": {"stringValue": session}}],
                "timeUnixNano": time,
                "asDouble": 250,
            }
            for session in (agent.id, "another")
        ]
        metric = {"name": "claude_code.token.usage", "sum": {"aggregationTemporality": 1, "dataPoints": points}}
        return json.dumps({"resourceMetrics": [{"scopeMetrics": [{"metrics": [metric]}]}]}, indent=1)

    assert (
        shop.json("grade", "--otel", str(shop.put("o.json", export("1") + export("2") + export("2"))))["tokens"] == 500
    )
    assert "holds no" in rejected(shop, "grade", "--otel", str(shop.put("o.json", "{}")))
