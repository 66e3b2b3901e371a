"""Testing whether the skills' descriptions lead each prompt to the right skill."""

import math
import os
import shutil
from collections import Counter

from jsonschema import Draft202012Validator

from harness import hosts
from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.hosts.setup import Question
from harness.insight import skill_files, skill_use
from harness.memory import words
from harness.project.paths import PACKAGE, Project
from harness.project.rendering import render
from harness.project.shapes import Slots

NO_SKILL = "none"
TIERS = ("core", "hard")
_JUDGE_SECONDS = 600


def cases_file(project: Project) -> str:
    return project.committed("evals/routing.jsonl")


def read_cases(path: str) -> list[Json]:
    cases = []
    for number, row in jsonl.read_strictly(path):
        if not isinstance(row.get("prompt"), str) or "expect" not in row or row.get("tier", "core") not in TIERS:
            raise HarnessError(f"{path}:{number}: a case needs `prompt` and `expect`, and its `tier` is core or hard.")
        cases.append({"tier": "core", "why": "", **row, "expect": str(row["expect"] or NO_SKILL), "line": number})
    return cases


def evaluate(project: Project, path: str, *, strict: bool) -> Json:
    skills, cases = skill_files.installed(project), read_cases(path)
    descriptions = _descriptions(skills)
    problems = [f"{project.relative(str(skill.path))}: {skill.problem}" for skill in skills if skill.problem]
    for text, count in Counter(text.casefold() for text in descriptions.values()).items():
        if count > 1:
            names = [name for name in descriptions if descriptions[name].casefold() == text]
            problems.append(f"{' and '.join(names)} have the same description")
    known = {NO_SKILL, *(skill.name for skill in skills)}
    shown = project.relative(os.path.abspath(path))
    problems += [
        f"{shown}:{case['line']}: no skill is called {case['expect']}" for case in cases if case["expect"] not in known
    ]
    if not cases:
        problems.append(f'{shown} has no cases. Write lines like {{"prompt": "...", "expect": "SKILL", "why": "..."}}')
    results = [_result(case, _winner(descriptions, case["prompt"])) for case in cases]
    gating = [result for result in results if strict or result["tier"] == "core"]
    return {"ok": not problems and all(result["passed"] for result in gating), "problems": problems, "cases": results}


def _descriptions(skills: list[skill_files.Skill]) -> dict[str, str]:
    return {skill.name: skill.description for skill in reversed(skills) if skill.description}


def _result(case: Json, winner: str) -> Json:
    return {key: case[key] for key in ("prompt", "expect", "why", "tier")} | {
        "winner": winner,
        "passed": winner == case["expect"],
    }


def _winner(descriptions: dict[str, str], prompt: str) -> str:
    """The skill whose name and description share the most telling words with the prompt. A tie has no winner."""
    terms = {name: set(words.terms(f"{name} {text}")) for name, text in descriptions.items()}
    holders = Counter(term for own in terms.values() for term in own)
    scores = {}
    for name, own in terms.items():
        shared = sorted(own & set(words.terms(prompt)))
        weight = sum(
            math.log(1 + len(terms) / holders[term]) * (2 if term in words.terms(name) else 1) for term in shared
        )
        scores[name] = round(weight / (len(own) + 20) ** 0.25, 9)
    best = max(scores.values(), default=0)
    leaders = sorted(name for name in scores if scores[name] == best)
    return NO_SKILL if not best else leaders[0] if len(leaders) == 1 else f"a tie of {' and '.join(leaders)}"


def judge(project: Project, slots: Slots, cases: list[Json], minimum: float, host: str | None) -> Json:
    """Has a host's model route every case in one request."""
    candidates = [host] if host else [slots["auditor_model"], *slots["hosts"]]
    host = next((name for name in candidates if name in hosts.NAMES and shutil.which(name)), None)
    if not host:
        raise HarnessError(f"--llm needs a host's CLI on PATH: {' or '.join(sorted(set(candidates) - {'none'}))}.")
    schema = files.read_json(f"{PACKAGE}/templates/schemas/judgement.json")
    skills = _descriptions(skill_files.installed(project))
    prompt = render("templates/prompts/routing.md", skills=skills, prompts=[case["prompt"] for case in cases])
    model = slots["auditor_model_id"] if host == slots["auditor_model"] else ""
    reply = jsonl.parse(hosts.program(host).ask(host, Question(prompt, schema, project.root, model, _JUDGE_SECONDS)))
    if reply is None or not Draft202012Validator(schema).is_valid(reply):
        raise HarnessError(f"{host} did not answer with a choice for each case, so nothing was judged.")
    choices = {choice["case"]: choice["skill"] for choice in reply["choices"]}
    results = [_result(case, choices.get(number, "no answer")) for number, case in enumerate(cases, 1)]
    percent = 100 * sum(result["passed"] for result in results) / len(results)
    return {"ok": percent >= minimum, "host": host, "percent": round(percent, 1), "minimum": minimum, "cases": results}


def proposals(project: Project) -> list[Json]:
    """New cases from likely misroutes. The skill that was loaded last is taken for the right one."""
    taken, found = {case["prompt"] for case in read_cases(cases_file(project))}, {}
    known = {skill.name for skill in skill_files.installed(project)}
    for misroute in skill_use.report(project)["misroutes"]:
        prompt, right = misroute["prompt"], misroute["then"][-1]
        if prompt and prompt not in taken and right in known:
            why = f"Session {misroute['session']} loaded {misroute['first']} first, then {right}."
            found[prompt] = {"prompt": prompt, "expect": right, "why": why, "tier": "hard"}
    return list(found.values())
