"""A second model's reading of a change. Only a valid, consistent reply can be a pass."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from harness import hosts
from harness.base import clock, files, jsonl
from harness.base.errors import HarnessError
from harness.base.redact import redact_all, redacted_line
from harness.base.shapes import Json
from harness.hosts.setup import Question
from harness.project import git
from harness.project.paths import PACKAGE, Project
from harness.project.rendering import render
from harness.project.shapes import Slots

_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv")


def change(
    project: Project, *, staged: bool, against: str | None, paths: Sequence[str], may_be_empty: bool
) -> tuple[str, str]:
    """What is reviewed, in words, and its text. By default, all that is not committed."""
    if paths:
        if missing := [path for path in paths if not os.path.isfile(path)]:
            raise HarnessError(f"There is no file {missing[0]} to review.")
        return ", ".join(paths), "".join(map(_whole_file, paths))
    if staged:
        target, text = "the staged changes", git.run(project.root, *_DIFF, "--cached")
    else:
        target = f"the changes since {against}" if against else "the uncommitted changes"
        base = (
            ("--end-of-options", against or "HEAD", "--") if against or git.has_commit(project.root) else ("--cached",)
        )
        new = git.paths(project.root, "ls-files", "--others", "--exclude-standard")
        text = git.run(project.root, *_DIFF, *base) + "".join(_new_file(project, path) for path in new)
    if not text.strip() and not may_be_empty:
        raise HarnessError(f"Nothing to review in {target}. Give --against REV or a file.")
    return target, text


def _whole_file(path: str) -> str:
    return f"===== {path} =====\n{Path(path).read_text(encoding='utf-8-sig', errors='replace')}\n"


def _new_file(project: Project, path: str) -> str:
    return git.attempt(project.root, *_DIFF, "--no-index", "--", os.devnull, path).stdout


def review(
    project: Project, slots: Slots, target: str, text: str, *, focus: str, diagnose: bool, timeout: float
) -> Json:
    host = slots["auditor_model"]
    if host == "none":
        raise HarnessError("Nothing was reviewed: the slot auditor_model is none. Set it in constitution.md.")
    if not (executable := shutil.which(host)):
        raise HarnessError(
            f"Nothing was reviewed: {host} is not on PATH. Install it, or change the slot auditor_model."
        )
    schema = files.read_json(f"{PACKAGE}/templates/schemas/{'diagnosis' if diagnose else 'verdict'}.json")
    constitution = files.read_text(project.in_force("constitution.md"))
    conventions = files.read_text(project.in_force(".harness/memory/conventions.md"))
    values = {"constitution": constitution, "conventions": conventions, "target": target, "focus": focus}
    prompt = render("templates/prompts/review.md", **values, change=text, diagnose=diagnose)
    question = Question(prompt, schema, project.root, slots["auditor_model_id"], timeout)
    reply = checked(hosts.program(host).ask(executable, question), schema)
    about = {"ts": clock.now(), "auditor": host, "model": slots["auditor_model_id"] or None, "target": target}
    return dict(redact_all(reply | about | {"focus": focus or None}))


def checked(text: str, schema: Json) -> Json:
    reply = jsonl.parse(text)
    if reply is None:
        raise HarnessError(
            f"No verdict: the auditor's reply is {f'not JSON: {redacted_line(text, 120)}' if text.strip() else 'empty.'}"
        )
    if error := best_match(Draft202012Validator(schema).iter_errors(reply)):
        raise HarnessError(
            f"No verdict: the auditor's reply is invalid at {error.json_path}: {redacted_line(error.message, 160)}"
        )
    if contradiction := "verdict" in reply and _contradiction(reply):
        raise HarnessError(
            f"No verdict: the auditor's reply contradicts itself, giving {reply['verdict']} {contradiction}."
        )
    return reply


def _contradiction(reply: Json) -> str:
    verdict, blocking = reply["verdict"], reply["blocking_items"]
    if verdict in ("PASS", "CONCERNS") and blocking:
        return "with blocking findings"
    if verdict == "PASS" and reply["risk_score"] > 5:
        return f"with a risk of {reply['risk_score']}"
    if verdict == "FAIL" and not blocking:
        return "with no blocking finding"
    return "with no reason" if verdict == "WAIVED" and not reply["waiver_reason"].strip() else ""


def keep(project: Project, result: Json) -> str:
    name = f"{result['ts'][:19].replace(':', '')}-{result.get('verdict', 'diagnosis').lower()}-{os.urandom(2).hex()}"
    path = project.personal(f"audits/{name}.json")
    files.write_json(path, result)
    return path
