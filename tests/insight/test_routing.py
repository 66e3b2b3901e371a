import json
from pathlib import Path

import pytest

from harness.base import HarnessError
from harness.insight import routing
from harness.project import Project, slots
from harness.test_bed import server
from harness.test_bed.script import structured
from tests.insight.support import put_skill
from tests.support import rejected

CASES = ".harness/evals/routing.jsonl"
HIT = {"prompt": "ship to production", "expect": "deploy"}
MISS = {"prompt": "remember this", "expect": "deploy", "why": "THE-WHY"}


def put_cases(place, *rows):
    return place.put(CASES, "".join(json.dumps(row) + "\n" for row in rows))


def evaluate(place, *rows, strict=False):
    return routing.evaluate(Project(str(place.project)), str(put_cases(place, *rows)), strict=strict)


def test_our_own_skills_route(shop):
    report = shop.harness("skills", "eval", str(Path(__file__).parents[1] / "data/routing.jsonl"), "--strict")
    assert "core: 11 / 11" in report
    assert "hard: 2 / 2" in report


@pytest.mark.parametrize(
    ("tier", "strict", "ok"), [("core", False, False), ("hard", False, True), ("hard", True, False)]
)
def test_a_missed_core_case_fails_and_a_hard_one_only_when_strict(bare, tier, strict, ok):
    put_skill(bare, "deploy", "Ship a release to production")
    assert evaluate(bare, HIT, MISS | {"tier": tier}, strict=strict)["ok"] is ok


def test_a_miss_is_shown_with_its_reason_and_the_winner(shop):
    put_skill(shop, "deploy", "Ship a release to production")
    put_cases(shop, MISS)
    done = shop.attempt("skills", "eval")
    assert done.returncode == 1
    assert "THE-WHY" in done.stdout
    assert "the winner is remember" in done.stdout


def test_a_prompt_that_shares_no_word_leads_to_no_skill(bare):
    put_skill(bare, "deploy", "Ship a release")
    assert evaluate(bare, {"prompt": "zebra", "expect": None})["ok"]


def test_a_tie_has_no_winner(bare):
    put_skill(bare, "deploy", "Ship servers")
    put_skill(bare, "publish", "Ship packages")
    (result,) = evaluate(bare, HIT)["cases"]
    assert result["winner"] == "a tie of deploy and publish"


def test_two_skills_with_one_description_are_a_problem(bare):
    put_skill(bare, "deploy", "Same")
    put_skill(bare, "publish", "same")
    assert evaluate(bare, HIT)["problems"] == ["publish and deploy have the same description"]


def test_a_broken_skill_is_a_problem(bare):
    put_skill(bare, "deploy", "")
    assert evaluate(bare, HIT)["problems"] == [".claude/skills/deploy/SKILL.md: its front matter has no description"]


def test_a_case_of_an_unknown_skill_is_a_problem(bare):
    assert evaluate(bare, HIT)["problems"] == [f"{CASES}:1: no skill is called deploy"]


def test_a_file_without_cases_is_a_problem(bare):
    (problem,) = evaluate(bare)["problems"]
    assert "has no cases" in problem


@pytest.mark.parametrize("row", [{"prompt": "x"}, {"expect": "x"}, HIT | {"tier": "easy"}])
def test_an_incomplete_case_is_refused_by_its_line(bare, row):
    with pytest.raises(HarnessError, match=r"routing\.jsonl:2: a case needs"):
        evaluate(bare, HIT, row)


def test_a_line_that_does_not_parse_is_named(shop):
    shop.put(CASES, "\n{oops\n")
    assert "routing.jsonl:2" in rejected(shop, "skills", "eval")


@pytest.mark.parametrize(("cases", "cause"), [([HIT], "needs a host's CLI on PATH: codex"), ([], "no cases")])
def test_judging_is_refused_with_what_it_lacks(bare, monkeypatch, cases, cause):
    project = Project(str(bare.project))
    settings = slots.current(project)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HarnessError, match=cause):
        routing.judge(project, settings, cases, 90, "codex")


@pytest.mark.parametrize(("minimum", "code"), [("93", 1), ("50", 0)])
def test_a_real_cli_judges_both_tiers_against_the_minimum(stage, minimum, code):
    driver = stage.install(f"auditor_model={stage.host}")
    hard = {"prompt": "Subtle", "expect": "learn", "tier": "hard"}
    put_cases(stage.scratch, {"prompt": "Audit this", "expect": "review"}, hard)
    reply = structured({"choices": [{"case": 1, "skill": "review"}, {"case": 2, "skill": "none"}]})
    with server.playing(driver, [reply]) as (address, run):
        done = stage.scratch.attempt("skills", "eval", "--llm", "--llm-min", minimum, **driver.variables(address))
    assert done.returncode == code
    assert "50.0%" in done.stdout
    assert '2. "Subtle"' in run.seen(0)


def test_the_judge_is_sent_no_secret(stage):
    driver = stage.install(f"auditor_model={stage.host}")
    put_cases(stage.scratch, {"prompt": 'Audit DB_PW="Summer2026!x" please', "expect": "review"})
    with server.playing(driver, [structured({"choices": [{"case": 1, "skill": "review"}]})]) as (address, run):
        done = stage.scratch.attempt("skills", "eval", "--llm", **driver.variables(address))
    assert "Summer2026" not in json.dumps(run.requests)
    assert "Masked before sending: Audit DB_PW=[REDACTED] please" in done.stderr
