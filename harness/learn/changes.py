"""What a pattern changes in the project: a rule, or a paragraph in a skill or a reviewer agent."""

import os

from harness import hosts
from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.base.text import counted, fingerprint, is_plain_name
from harness.guard import rule_book, rules
from harness.learn import contexts
from harness.project import paragraphs
from harness.project.messages import say
from harness.project.paths import Project


def suggestion(entry: Json) -> str:
    return say(f"learn.{entry['level']}", action=contexts.in_words(entry["context"]), target=entry["target"])


def target_files(project: Project, name: str) -> list[str]:
    """Each host's copy, relative to the project."""
    paths = []
    for host in hosts.NAMES if is_plain_name(name) else ():
        reviewers = map(hosts.config(host).reviewer_file, (name, f"{name}-reviewer"))
        paths += [f"{hosts.facts(host).SKILLS_FOLDER}/{name}/SKILL.md", *reviewers]
    real = [os.path.realpath(f"{project.root}/{path}") for path in paths]
    found = [project.relative(path) for path in real if os.path.isfile(path) and path.startswith(project.root + "/")]
    if not found:
        raise HarnessError(
            f"This project has no skill or reviewer agent {name!r}. An L3 pattern goes to no other file."
        )
    return list(dict.fromkeys(found))


def describe(project: Project, pattern_id: str, entry: Json, because: str | None) -> Json:
    """The change, in the form that is kept for undoing it: its `files`, and a `rule` or a `paragraph`."""
    because = redacted_line(
        because or say(f"learn.because-{entry['type']}", count=counted(entry["count"], "time")), 500
    )
    context = entry["context"]
    if entry["level"] == "L3":
        paragraph = say("learn.paragraph", action=contexts.in_words(context), because=because.rstrip("."))
        return {"id": pattern_id, "files": target_files(project, entry["target"]), "paragraph": paragraph}
    rule_id = f"{pattern_id}-{entry['hash'][:4]}"  # a teammate may have a pattern of the same number
    rule = rule_book.make(context["kind"], context["subject"], because, warn=entry["level"] == "L1", rule_id=rule_id)
    return {"id": pattern_id, "files": [rules.FILE], "rule": rule}


def added(change: Json, path: str, text: str) -> str:
    if "rule" in change:
        return text + "\n" * bool(text and not text.endswith("\n")) + files.encode(change["rule"]).decode()
    return paragraphs.add(path, text, paragraphs.marked(path, change["id"], change["paragraph"]))


def removed(change: Json, path: str, text: str) -> str:
    if "rule" in change:
        return rule_book.without(text.encode(), change["rule"]["id"]).decode()
    return text.replace(paragraphs.split(text)[1].get(change["id"], "\0"), "")


def mark(change: Json, text: str) -> str:
    """Changes when the target does. Other rules and other learned paragraphs may come and go."""
    if "rule" in change:
        rows = map(jsonl.parse, text.split("\n"))
        return fingerprint(str([sorted(row.items()) for row in rows if row and row.get("id") == change["rule"]["id"]]))
    rest, learned = paragraphs.split(text)
    return fingerprint((rest + learned.get(change["id"], "")).replace("\r\n", "\n"))
