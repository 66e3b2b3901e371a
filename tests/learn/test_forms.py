"""Which words are an instruction, a lasting rule or a report of a failed check."""

import pytest

from harness.learn import instructions, reports, watch
from harness.project import Project
from harness.session import Session


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("ok, add the coupon field and write small functions", "write small functions"),
        ("Can you keep your answers short?", "keep your answers short"),
        ("Fix the cart. Please don't add comments.", "don't add comments"),
        ("use tabs, not spaces", "use tabs, not spaces"),
        ("Before you finish, run the formatter", "Before you finish, run the formatter"),
        ("remember to update the changelog before committing", "update the changelog before committing"),
        ("Fix the total, and write the test first", "write the test first"),
        ("answer in German", "answer in German"),
        ("修复购物车，请用中文回答", "用中文回答"),
        ("加一个字段。不要加注释", "不要加注释"),
    ],
)
def test_an_instruction_is_cut_from_its_prompt(prompt, wanted):
    assert instructions.in_prompt(prompt) == [wanted]


@pytest.mark.parametrize(
    "prompt",
    [
        "open a PR",
        "commit and push",
        "add an integration test",
        "write unit tests for the cart",
        "run the tests",
        "keep going",
        "I don't know, don't worry",
        "don't touch this",
        "don't push yet",
        "fix the flaky tests first",
        "```\nnever use tabs\n```",
        "帮我提交代码",
        "用户登录失败",
    ],
)
def test_a_task_or_a_chore_is_no_instruction(prompt):
    assert instructions.in_prompt(prompt) == []


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("make atomic commits", "do atomic commits as you go", True),
        ("always run the linter before pushing", "run the linter before you push", True),
        ("use pnpm", "use pnpm instead of npm", True),
        ("never use mocks", "don't use mocks", True),
        ("以后都用中文回答", "用中文回答", True),
        ("use mocks", "don't use mocks", False),
        ("use tabs, not spaces", "use spaces, not tabs", False),
        ("don't commit", "don't commit secrets", False),
        ("write small functions", "write small commits", False),
    ],
)
def test_two_wordings_are_one_instruction(one, other, alike):
    assert instructions.meaning_of(one).is_like(instructions.meaning_of(other)) is alike


@pytest.fixture
def offer(tmp_path):
    return lambda prompt: watch.offer_to_keep(Session(Project(str(tmp_path)), "s"), prompt)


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
def test_a_lasting_rule_gets_an_offer(offer, prompt):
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
    assert list(reports.in_prompt(prompt, [], [])) == kinds


def ran(*commands):
    return [{"words": command.split(), "folder": "", "passed": True} for command in commands]


@pytest.mark.parametrize(
    ("report", "wanted"), [("lint is red", "make lint"), ("ruff check src fails", "ruff check src")]
)
def test_the_required_command_is_the_one_named_or_the_projects_own(report, wanted):
    sessions = [ran("ruff check src", "make test"), ran("ruff check src", "make lint")]
    assert reports.usual_command("lint", sessions, [report]) == wanted
