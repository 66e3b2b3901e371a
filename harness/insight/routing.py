"""Testing whether the skills' descriptions lead each prompt to the right skill."""

import math
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NotRequired, TypedDict

from jsonschema import Draft202012Validator

from harness import hosts
from harness.base import HarnessError, files, jsonl
from harness.base.redact import redact, redact_all, redacted_line
from harness.hosts.setup import Question
from harness.insight import skill_files, skill_use
from harness.insight.skill_files import Skill
from harness.memory import words
from harness.project import PACKAGE, Project, Slots
from harness.project.rendering import render

NO_SKILL = "none"
Tier = Literal["core", "hard"]
TIERS: tuple[Tier, ...] = ("core", "hard")
_JUDGE_SECONDS = 600


class Case(TypedDict):
    """A prompt, and the skill that it should lead to."""

    prompt: str
    expect: str
    why: str
    tier: Tier


class CaseResult(Case):
    winner: str
    passed: bool


class Judgement(TypedDict):
    """How a host's model routed the cases."""

    ok: bool
    host: str
    percent: float
    minimum: float
    cases: list[CaseResult]
    masked: list[str]


class Evaluation(TypedDict):
    """How the descriptions' words routed the cases."""

    ok: bool
    problems: list[str]
    cases: list[CaseResult]
    llm: NotRequired[Judgement]


def cases_file(project: Project) -> str:
    return project.committed("evals/routing.jsonl")


def read_cases(path: str) -> dict[int, Case]:
    """Return the file's cases by their line numbers."""
    cases: dict[int, Case] = {}
    for number, row in jsonl.read_strictly(path):
        tier = row.get("tier", "core")
        if not isinstance(row.get("prompt"), str) or "expect" not in row or tier not in TIERS:
            raise HarnessError(f"{path}:{number}: a case needs `prompt` and `expect`, and its `tier` is core or hard.")
        expect = str(row["expect"] or NO_SKILL)
        cases[number] = {"prompt": row["prompt"], "expect": expect, "why": row.get("why", ""), "tier": tier}
    return cases


def evaluate(project: Project, path: str, *, strict: bool) -> Evaluation:
    """Check the skills' files, and route each case by shared words. Hard cases must pass only if `strict`."""
    skills = skill_files.installed(project)
    cases = read_cases(path)
    problems = list(_problems(project, skills, project.relative(os.path.abspath(path)), cases))
    descriptions = _descriptions(skills)
    results = [_result(case, _winner(descriptions, case["prompt"])) for case in cases.values()]
    gating = [result for result in results if strict or result["tier"] == "core"]
    ok = not problems and all(result["passed"] for result in gating)
    return {"ok": ok, "problems": problems, "cases": results}


def _problems(project: Project, skills: list[Skill], path: str, cases: dict[int, Case]) -> Iterator[str]:
    yield from (f"{project.relative(str(skill.path))}: {skill.problem}" for skill in skills if skill.problem)
    alike = defaultdict(list)
    for name, description in _descriptions(skills).items():
        alike[description.casefold()].append(name)
    yield from (f"{' and '.join(names)} have the same description" for names in alike.values() if len(names) > 1)
    if not cases:
        yield f'{path} has no cases. Write lines like {{"prompt": "...", "expect": "SKILL", "why": "..."}}'
    known = {NO_SKILL, *(skill.name for skill in skills)}
    for line, case in cases.items():
        if case["expect"] not in known:
            yield f"{path}:{line}: no skill is called {case['expect']}"


def _descriptions(skills: list[Skill]) -> dict[str, str]:
    """Return the description of each name. Of two copies of a skill, the first counts."""
    return {skill.name: skill.description for skill in reversed(skills) if skill.description}


def _result(case: Case, winner: str) -> CaseResult:
    return {**case, "winner": winner, "passed": winner == case["expect"]}


def _winner(descriptions: dict[str, str], prompt: str) -> str:
    """Return the skill that shares most words with the prompt, `NO_SKILL`, or words that tell of a tie."""
    asked = set(words.terms(prompt))
    terms_by_skill = {name: set(words.terms(f"{name} {text}")) for name, text in descriptions.items()}
    holders = Counter(term for terms in terms_by_skill.values() for term in terms)
    rarity = {term: math.log(1 + len(descriptions) / count) for term, count in holders.items()}
    scores = {}
    for name, terms in terms_by_skill.items():
        weight = sum(rarity[term] * (2 if term in words.terms(name) else 1) for term in sorted(terms & asked))
        length_penalty = (len(terms) + 20) ** 0.25
        scores[name] = round(weight / length_penalty, 9)  # rounded, so that the order of a sum breaks no tie
    best = max(scores.values(), default=0)
    if not best:
        return NO_SKILL
    leaders = sorted(name for name, score in scores.items() if score == best)
    return f"a tie of {' and '.join(leaders)}" if len(leaders) > 1 else leaders[0]


def judge(project: Project, slots: Slots, cases: Sequence[Case], minimum: float, host: str | None) -> Judgement:
    """Have a host's model route every case, in one request. `minimum` is the percentage that must pass."""
    if not cases:
        raise HarnessError("There are no cases for --llm to judge. Run without it to see how to write one.")
    candidates = [host] if host else [slots["auditor_model"], *slots["hosts"]]
    programs = {name: hosts.facts(name).EXECUTABLE for name in candidates if name in hosts.NAMES}
    host = next((name for name, program in programs.items() if shutil.which(program)), None)
    if not host:
        raise HarnessError(f"--llm needs a host's CLI on PATH: {' or '.join(sorted(programs.values()))}.")
    model = slots["auditor_model_id"] if host == slots["auditor_model"] else ""
    descriptions = _descriptions(skill_files.installed(project))
    prompts = [case["prompt"] for case in cases]
    masked = [redacted_line(text, 200) for text in (*descriptions.values(), *prompts) if redact(text) != text]
    choices = _ask_for_choices(host, model, descriptions, prompts)
    results = [_result(case, choices.get(number, "no answer")) for number, case in enumerate(cases, 1)]
    percent = 100 * sum(result["passed"] for result in results) / len(results)
    ok = percent >= minimum
    return Judgement(ok=ok, host=host, percent=round(percent, 1), minimum=minimum, cases=results, masked=masked)


def _ask_for_choices(host: str, model: str, descriptions: dict[str, str], prompts: list[str]) -> dict[int, str]:
    """Return the skill that the model chose for each case, counted from 1."""
    schema = files.read_json(f"{PACKAGE}/templates/schemas/judgement.json")
    prompt = render("templates/prompts/routing.md", skills=redact_all(descriptions), prompts=redact_all(prompts))
    with tempfile.TemporaryDirectory() as empty:  # so that it has no file to open
        reply = jsonl.parse(hosts.program(host).ask(host, Question(prompt, schema, empty, model, _JUDGE_SECONDS)))
    if reply is None or not Draft202012Validator(schema).is_valid(reply):
        raise HarnessError(f"{host} did not answer with a choice for each case, so nothing was judged.")
    return {choice["case"]: choice["skill"] for choice in reply["choices"]}


def proposals(project: Project) -> list[Case]:
    """Return new cases from likely misroutes. The skill that was loaded last is taken for the right one."""
    taken = {case["prompt"] for case in read_cases(cases_file(project)).values()}
    known = {skill.name for skill in skill_files.installed(project)}
    found: dict[str, Case] = {}
    for misroute in skill_use.report(project)["misroutes"]:
        prompt = misroute["prompt"]
        right = misroute["then"][-1]
        if prompt and prompt not in taken and right in known:
            why = f"Session {misroute['session']} loaded {misroute['first']} first, then {right}."
            found[prompt] = {"prompt": prompt, "expect": right, "why": why, "tier": "hard"}
    return list(found.values())
