"""Which words are alike, a rule for the future, or a report of a failed check."""

from collections import Counter

import pytest

from harness.learn import offer_to_keep, repeats, reports
from harness.project import Project
from harness.session import Session


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("make atomic commits", "do atomic commits", True),
        ("always run the linter before pushing", "run the linter before you push", True),
        ("schreib kleine Funktionen", "schreib bitte kleine Funktionen", True),
        ("never use mocks", "don't use mocks", True),
        ("以后都用中文回答", "用中文回答", True),
        ("use mocks", "don't use mocks", False),
        ("use tabs, not spaces", "use spaces, not tabs", False),
        ("don't commit", "don't commit secrets", False),
        ("write small functions", "write small commits", False),
    ],
)
def test_two_wordings_are_one_instruction(one, other, alike):
    assert repeats.meaning_of(one).is_like(repeats.meaning_of(other)) is alike


@pytest.fixture
def offer(tmp_path):
    return lambda prompt: offer_to_keep(Session(Project(str(tmp_path)), "s"), prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "From now on, use pnpm",
        "from now on we use pnpm",
        "Fix the cart. Never push to main.",
        "please always run the linter before you push",
        "You should never edit generated files",
        "can you always answer in German?",
        "use pnpm from now on",
        "don't use npm anymore",
        "Whenever you change the schema, add a migration",
        "don't squash commits, it hides the history",
        "Important: always add type hints",
        "in this repo we always squash commits",
        "we never use mocks here",
        "always focus on one thing",
        "always bring the docs up to date",
        "以后都用 pnpm",
        "好的，不要再加注释了",
    ],
)
def test_a_rule_for_the_future_gets_an_offer(offer, prompt):
    assert "remember --always" in offer(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "never mind, go on",
        "The test always fails on Mondays",
        "The helper is defined but never called",
        "always fails with a timeout",
        "why does it never return?",
        "In the future we might add coupons",
        "Never touch the schema for now",
        "I don't see the banner anymore",
        "/remember always use pnpm",
        "```\nAlways run as root\n```",
        "always getting a 500 here",
        "always same error",
        "the cache is simple, we always overwrite",
        "以后再优化吧",
        "这个以后再说",
        "登录以后页面是空的",
    ],
)
def test_other_uses_of_those_words_get_none(offer, prompt):
    assert offer(prompt) == ""


@pytest.mark.parametrize(
    ("prompt", "kinds"),
    [
        ("lint and tests are failing in CI", ["lint", "test"]),
        ("the pipeline's build is red: mypy", ["types"]),
        ("推送后 lint 又挂了", ["lint"]),
        ("lint is failing", []),
        ("CI should fail on lint errors", []),
    ],
)
def test_a_report_without_a_push_on_record_must_speak_of_one(prompt, kinds):
    assert reports.kinds_reported(prompt, [], []) == kinds


@pytest.mark.parametrize(
    ("report", "wanted"), [("lint is red", "make lint"), ("ruff check src fails", "ruff check src")]
)
def test_the_required_command_is_the_one_named_or_the_projects_own(report, wanted):
    runs = Counter({("ruff", "check", "src"): 2, ("make", "test"): 1, ("make", "lint"): 1})
    assert reports.usual_command("lint", runs, [report]) == wanted
