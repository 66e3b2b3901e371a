import pytest

from harness.base import HarnessError
from harness.insight import grades
from harness.project import Project
from tests.support import Agent

CLEO_KEYS = ["sessionId", "totalScore", "maxScore", "letter", "dimensions", "flags", "timestamp", "entryCount"]


def work(place, host, lookup):
    agent = Agent(place, host)
    agent.prompt("Work")
    agent.log.shell(lookup).edit("a.py")
    agent.stop(tokens=2000)
    return agent


@pytest.fixture
def careless(shop):
    return work(shop, "claude", "ls -R")


@pytest.fixture
def careful(shop):
    return work(shop, "codex", "rg x")


def side(place, reference):
    return grades.side(Project(str(place.project)), reference)


def test_the_command_grades_the_latest_session(shop, careless, careful):
    grade = shop.json("grade")
    assert grade["sessionId"] == careful.id
    assert grade["totalScore"] == 85
    assert grade["confidence"] == "REAL"
    assert grade["score_per_1k_tokens"] == 42.5


def test_a_grade_starts_with_cleos_keys(shop, careful):
    assert list(shop.json("grade"))[:9] == [*CLEO_KEYS, "evaluator"]


def test_a_session_and_its_transcript_get_the_same_grade(shop, careful):
    of_transcript = shop.json("grade", "--transcript", str(careful.log.path))
    assert of_transcript["dimensions"] == shop.json("grade", careful.id)["dimensions"]


def test_a_grade_is_saved(shop, careful):
    grade = shop.json("grade")
    assert shop.json("grade", "--list") == [grade]


def test_a_grade_that_cannot_be_saved_is_still_shown(shop, careful):
    (shop.project / ".harness/metrics/GRADES.jsonl").mkdir(parents=True)
    done = shop.attempt("grade")
    assert done.stdout.startswith("B  85 / 100")
    assert "not saved" in done.stderr


def test_a_session_is_compared_with_the_mean_of_a_group(shop, careless, careful):
    sides = shop.json("grade", "--compare", careless.id, "branch=main")
    assert sides["a"]["totalScore"] == 67
    assert sides["b"]["totalScore"] == 76
    assert sides["b"]["sessions"] == 2


def test_a_group_is_named_with_its_key_or_without(shop, careless, careful):
    references = ["host=codex", "Host:Codex", "CODEX", f"model={careful.log.model}"]
    assert [side(shop, reference)["totalScore"] for reference in references] == [85] * 4


def test_a_group_without_sessions_is_refused(shop, careful):
    with pytest.raises(HarnessError, match="No session has the branch gone"):
        side(shop, "branch=gone")


def test_a_group_without_calls_is_refused(shop):
    Agent(shop, "claude").prompt("Hello")
    with pytest.raises(HarnessError, match="nothing to compare"):
        side(shop, "host=claude")


def test_each_flag_is_filed_under_the_dimension_that_lost_the_points(shop, careful):
    by_dimension = shop.json("grade")["flags_by_dimension"]
    assert [name for name, flags in by_dimension.items() if flags] == ["sessionDiscipline", "discoveryEfficiency"]


@pytest.fixture
def idle(shop):
    agent = Agent(shop, "claude")
    agent.prompt("Hello")
    return agent


def test_a_session_with_no_work_shows_no_grade(shop, idle):
    assert shop.harness("grade").startswith("No grade")


def test_a_session_with_no_work_keeps_its_keys(shop, careful, idle):
    grade = shop.json("grade", idle.id)
    assert list(grade) == list(shop.json("grade", careful.id))
    assert grade["letter"] is None


def test_a_comparison_shows_no_grade_for_a_session_with_no_work(shop, careful, idle):
    assert "no grade" in shop.harness("grade", "--compare", idle.id, careful.id)
