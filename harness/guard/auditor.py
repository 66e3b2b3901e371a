"""A second model's reading of a change. Only a valid, consistent reply can be a pass."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, TypedDict, cast, final

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from harness import hosts
from harness.base import HarnessError, Json, clock, files, jsonl, one_line
from harness.base.redact import MASK, redact, redact_all, redacted_line
from harness.hosts.setup import Question
from harness.project import PACKAGE, Project, Slots, git
from harness.project.rendering import render

_LARGEST_COPIED = 500_000  # bytes
_HIGHEST_PASSING_RISK = 5
# What names the file, or the part of the prompt, that the next lines belong to.
_HEADING = re.compile(r'(?:\+\+\+|---) "?[ab]/(.+?)["\t]*|===== (.+) =====|<(focus|constitution)>')


class Occasion(TypedDict):
    """When, by whom and of what a review was made."""

    ts: str
    auditor: str
    model: str | None
    target: str
    focus: str | None
    masked: list[str]  # the lines that lost a secret before they were sent


class Finding(TypedDict):
    finding: str
    rule_source: str


@final
class Verdict(Occasion):
    verdict: Literal["PASS", "CONCERNS", "FAIL", "WAIVED"]
    risk_score: int
    blocking_items: list[Finding]
    advisory_items: list[Finding]
    waiver_reason: str


class Hypothesis(TypedDict):
    summary: str
    evidence: str
    next_step: str


@final
class Diagnosis(Occasion):
    hypotheses: list[Hypothesis]


Report = Verdict | Diagnosis


def change(
    project: Project, *, staged: bool, against: str | None, paths: Sequence[str], may_be_empty: bool
) -> tuple[str, str]:
    """Return what is reviewed, in words, and its text. By default that is all that is not committed."""
    if paths:
        return ", ".join(paths), "".join(map(_whole_file, paths))
    if staged or not (against or git.has_commit(project.root)):
        text = git.run(project.root, "diff", "--cached")
    else:
        text = git.run(project.root, "diff", "--end-of-options", against or "HEAD", "--")
    target = "the staged changes"
    if not staged:
        target = f"the changes since {against}" if against else "the uncommitted changes"
        new = git.paths(project.root, "ls-files", "--others", "--exclude-standard")
        text += "".join(git.attempt(project.root, "diff", "--no-index", "--", os.devnull, path).stdout for path in new)
    if not text.strip() and not may_be_empty:
        raise HarnessError(f"Nothing to review in {target}. Give --against REV or a file.")
    return target, text


def _whole_file(path: str) -> str:
    if not os.path.isfile(path):
        raise HarnessError(f"There is no file {path} to review.")
    text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    return f"===== {path} =====\n{text}\n"


def review(
    project: Project, slots: Slots, target: str, text: str, *, focus: str, diagnose: bool, timeout: float
) -> Report:
    """Ask the auditor, and return its checked and redacted reply."""
    host = slots["auditor_model"]
    if host == "none":
        raise HarnessError("Nothing was reviewed: the slot auditor_model is none. Set it in constitution.md.")
    name = hosts.facts(host).EXECUTABLE
    if not (executable := shutil.which(name)):
        remedy = "Install it, or change the slot auditor_model."
        raise HarnessError(f"Nothing was reviewed: {name} is not on PATH. {remedy}")
    schema = files.read_json(f"{PACKAGE}/templates/schemas/{'diagnosis' if diagnose else 'verdict'}.json")
    prompt = render(
        "templates/prompts/review.md",
        constitution=files.read_text(project.in_force("constitution.md")),
        conventions=files.read_text(project.in_force(".harness/memory/conventions.md")),
        target=target,
        focus=focus,
        change=text,
        diagnose=diagnose,
    )
    sent = redact(prompt)
    with tempfile.TemporaryDirectory(prefix="harness-review-") as folder:
        _copy_redacted(project, Path(folder))
        question = Question(sent, schema, folder, slots["auditor_model_id"], timeout)
        reply = hosts.program(host).ask(executable, question)
    occasion: Occasion = {
        "ts": clock.now(),
        "auditor": host,
        "model": slots["auditor_model_id"] or None,
        "target": target,
        "focus": focus or None,
        "masked": _masked_lines(prompt, sent),
    }
    return cast(Report, redact_all(checked(reply, schema, occasion)))


def _copy_redacted(project: Project, copy: Path) -> None:
    """What the auditor opens is sent too, so it works among redacted copies of the texts that git does not ignore."""
    for path in git.paths(project.root, "ls-files", "--cached", "--others", "--exclude-standard"):
        source = Path(project.root, path)
        if source.is_symlink() or not source.is_file() or source.stat().st_size > _LARGEST_COPIED:
            continue
        text = source.read_text(encoding="utf-8", errors="replace")
        if "\0" not in text:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_text(redact(text), encoding="utf-8")


def _masked_lines(prompt: str, sent: str) -> list[str]:
    """Return each line that lost a secret, as it was sent, after the name of its file."""
    as_written = set(prompt.split("\n"))
    place = ""
    masked = []
    for line in sent.split("\n"):
        if heading := _HEADING.fullmatch(line):
            place = "".join(heading.groups(""))
        elif MASK in line and line not in as_written:
            start = max(line.index(MASK) - 60, 0)
            masked.append(f"{place}: {one_line(line[start:], 100)}")
    return masked


def checked(text: str, schema: Json, occasion: Occasion) -> Report:
    """Return the reply if it fits the schema and agrees with itself, and raise an error otherwise."""
    if not text.strip():
        raise HarnessError("No verdict: the auditor's reply is empty.")
    reply = jsonl.parse(text)
    if reply is None:
        raise HarnessError(f"No verdict: the auditor's reply is not JSON: {redacted_line(text, 120)}")
    if error := best_match(Draft202012Validator(schema).iter_errors(reply)):
        problem = redacted_line(error.message, 160)
        raise HarnessError(f"No verdict: the auditor's reply is invalid at {error.json_path}: {problem}")
    report = cast(Report, {**reply, **occasion})
    if "verdict" in report and (contradiction := _contradiction(report)):
        given = f"{report['verdict']} {contradiction}"
        raise HarnessError(f"No verdict: the auditor's reply contradicts itself, giving {given}.")
    return report


def _contradiction(reply: Verdict) -> str:
    verdict = reply["verdict"]
    if verdict in ("PASS", "CONCERNS") and reply["blocking_items"]:
        return "with blocking findings"
    if verdict == "PASS" and reply["risk_score"] > _HIGHEST_PASSING_RISK:
        return f"with a risk of {reply['risk_score']}"
    if verdict == "FAIL" and not reply["blocking_items"]:
        return "with no blocking finding"
    if verdict == "WAIVED" and not reply["waiver_reason"].strip():
        return "with no reason"
    return ""


def keep(project: Project, report: Report) -> None:
    """Save the report among the user's audits."""
    second = report["ts"][:19].replace(":", "")
    outcome = report["verdict"].lower() if "verdict" in report else "diagnosis"
    files.write_json(project.personal(f"audits/{second}-{outcome}-{os.urandom(2).hex()}.json"), report)


def in_words(report: Report) -> Iterator[str]:
    if "verdict" not in report:
        for number, each in enumerate(report["hypotheses"], 1):
            yield f"{number}. {each['summary']}\n   Evidence: {each['evidence']}\n   Next: {each['next_step']}"
        return
    yield f"{report['verdict']}: risk {report['risk_score']} of 10, for {report['target']}"
    if report["verdict"] == "WAIVED":
        yield f"Waived because: {report['waiver_reason']}"
    for weight, items in (("Blocking", report["blocking_items"]), ("Advisory", report["advisory_items"])):
        for item in items:
            source = f" ({item['rule_source']})" if item["rule_source"] else ""
            yield f"{weight}: {item['finding']}{source}"
