"""What a pattern changes in the project: a rule, or a paragraph in a skill or a reviewer agent."""

import os

from harness import hosts
from harness.base import jsonl
from harness.base.errors import HarnessError
from harness.base.redact import redacted_line
from harness.base.text import counted, fingerprint, is_plain_name
from harness.guard import rule_book, rules
from harness.learn import contexts
from harness.learn.shapes import Change, LedgerEntry
from harness.project import paragraphs
from harness.project.messages import say
from harness.project.paths import Project


def suggestion(entry: LedgerEntry) -> str:
    """Return the pattern in one sentence."""
    return say(f"learn.{entry['level']}", action=contexts.in_words(entry["context"]), target=entry["target"])


def target_files(project: Project, name: str) -> list[str]:
    """Return each host's copy of the skill or reviewer, relative to the project, or raise an error if none has it."""
    found = []
    for place in _possible_places(name):
        path = os.path.realpath(f"{project.root}/{place}")
        if os.path.isfile(path) and path.startswith(f"{project.root}/"):
            found.append(project.relative(path))
    if not found:
        raise HarnessError(
            f"This project has no skill or reviewer agent {name!r}. An L3 pattern goes to no other file."
        )
    return list(dict.fromkeys(found))


def _possible_places(name: str) -> list[str]:
    if not is_plain_name(name):
        return []
    places = []
    for host in hosts.NAMES:
        places.append(f"{hosts.facts(host).SKILLS_FOLDER}/{name}/SKILL.md")
        places.append(hosts.config(host).reviewer_file(name))
        places.append(hosts.config(host).reviewer_file(f"{name}-reviewer"))
    return places


def describe(project: Project, pattern_id: str, entry: LedgerEntry, because: str | None) -> Change:
    """Return the pattern's change, in the form that is kept for undoing it."""
    if not because:
        because = say(f"learn.because-{entry['type']}", count=counted(entry["count"], "time"))
    because = redacted_line(because, 500)
    context = entry["context"]
    if entry["level"] == "L3":
        paragraph = say("learn.paragraph", action=contexts.in_words(context), because=because.rstrip("."))
        return {"id": pattern_id, "files": target_files(project, entry["target"] or ""), "paragraph": paragraph}
    rule_id = f"{pattern_id}-{entry['hash'][:4]}"  # a teammate may have a pattern of the same number
    rule = rule_book.make(context["kind"], context["subject"], because, warn=entry["level"] == "L1", rule_id=rule_id)
    return {"id": pattern_id, "files": [rules.FILE], "rule": rule}


def addition(change: Change) -> str:
    """Return the rule's line or the paragraph, to show."""
    if "rule" in change:
        return rule_book.line_of(change["rule"]).strip()
    return change["paragraph"]


def added(change: Change, path: str, text: str) -> str:
    """Return a file's text with the change."""
    if "paragraph" in change:
        return paragraphs.add(path, text, paragraphs.marked(path, change["id"], change["paragraph"]))
    if text and not text.endswith("\n"):
        text += "\n"
    return text + rule_book.line_of(change["rule"])


def removed(change: Change, path: str, text: str) -> str:
    """Return a file's text without the change."""
    if "rule" in change:
        return rule_book.without(text.encode(), change["rule"]["id"]).decode()
    _, learned = paragraphs.split(text)
    if change["id"] not in learned:
        return text
    return text.replace(learned[change["id"]], "")


def is_in(change: Change, path: str, text: str) -> bool:
    return removed(change, path, text) != text


def mark(change: Change, text: str) -> str:
    """Return a fingerprint that changes when the target does. Other rules and learned paragraphs may come and go."""
    if "rule" in change:
        rows = map(jsonl.parse, text.split("\n"))
        own = [sorted(row.items()) for row in rows if row and row.get("id") == change["rule"]["id"]]
        return fingerprint(str(own))
    rest, learned = paragraphs.split(text)
    target = rest + learned.get(change["id"], "")
    return fingerprint(target.replace("\r\n", "\n"))
