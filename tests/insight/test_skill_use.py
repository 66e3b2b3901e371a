import json

import pytest

from harness.insight import skill_use
from harness.project import Project
from tests.git_settings import git_settings  # noqa: F401
from tests.insight.support import put_skill
from tests.support import Agent

CASES = ".harness/evals/routing.jsonl"


@pytest.fixture(autouse=True)
def two_skills_with_docs(shop):
    for name in ("tdd", "debug"):
        put_skill(shop, name, f"About {name}")
        shop.put(f".claude/skills/{name}/tips.md", "")


def load_tdd_then_debug(agent, prompt="The cart crashes"):
    agent.prompt(prompt)
    agent.log.shell("cat .claude/skills/tdd/SKILL.md")
    agent.log.shell("cd .claude/skills/debug; cat SKILL.md tips.md")
    return agent


def report(place):
    return skill_use.report(Project(str(place.project)))


def test_a_second_skill_in_one_turn_is_a_likely_misroute(agent, shop):
    load_tdd_then_debug(agent)
    misroute = {"session": agent.id, "prompt": "The cart crashes", "first": "tdd", "then": ["debug"]}
    assert shop.json("skills", "report")["misroutes"] == [misroute]


def test_a_skill_that_the_user_typed_was_not_misrouted(shop):
    load_tdd_then_debug(Agent(shop), "Use $tdd on the cart")
    assert report(shop)["misroutes"] == []


def test_a_skill_whose_docs_stayed_shut_is_named(agent, shop):
    load_tdd_then_debug(agent)
    assert report(shop)["docs_unopened"] == [{"session": agent.id, "skill": "tdd"}]


def test_only_skills_that_no_session_loaded_are_never_loaded(shop):
    load_tdd_then_debug(Agent(shop))
    never_loaded = report(shop)["never_loaded"]
    assert "handoff" in never_loaded
    assert "tdd" not in never_loaded


def test_loads_are_counted_by_session(shop):
    load_tdd_then_debug(load_tdd_then_debug(Agent(shop))).stop()
    Agent(shop).prompt("Nothing to load")
    assert skill_use.load_counts(Project(str(shop.project))) == {"tdd": 1, "debug": 1}


def test_harvest_writes_nothing_unasked(shop):
    load_tdd_then_debug(Agent(shop))
    assert "1 proposed, 0 written" in shop.harness("skills", "harvest")
    assert not (shop.project / CASES).exists()


def test_harvest_writes_a_misroute_once_as_a_hard_case(shop):
    agent = load_tdd_then_debug(Agent(shop))
    shop.harness("skills", "harvest", "--yes")
    shop.harness("skills", "harvest", "--yes")
    case = json.loads((shop.project / CASES).read_text())
    assert case["expect"] == "debug"
    assert case["tier"] == "hard"
    assert agent.id in case["why"]


def session_in_2020(shop):
    agent = Agent(shop)
    agent.log.time = "2020-06-01T10:00:00.000Z"
    agent.log.prompt("Work").shell("ls")
    shop.harness("import", str(agent.log.path))


def test_a_skill_that_is_newer_than_every_session_is_not_called_unused(shop):
    session_in_2020(shop)
    assert report(shop)["never_loaded"] == []


@pytest.mark.usefixtures("git_settings")
def test_a_skill_is_as_old_as_its_first_commit(shop):
    session_in_2020(shop)
    shop.git("add", ".claude/skills/tdd")
    shop.git("commit", "-m", "Add a skill", "--date", "2019-01-01T10:00:00Z")
    assert report(shop)["never_loaded"] == ["tdd"]
