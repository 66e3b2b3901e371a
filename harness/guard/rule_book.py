"""Adding, listing and removing rules."""

import os

from harness.base import clock, files, jsonl
from harness.base.errors import HarnessError, UsageError
from harness.base.locks import locked
from harness.base.redact import redacted_line
from harness.guard import rules
from harness.guard.shapes import Firing, ListedRule, Rule, RuleKind
from harness.project.paths import Project
from harness.shell.syntax import Parser

_LOCK = "state/rules.lock"


def make(kind: RuleKind, subject: str, because: str, *, warn: bool, rule_id: str = "") -> Rule:
    """Return a new rule with its texts redacted, without storing it."""
    if not subject.strip() or not because.strip():
        raise UsageError(f"A rule needs a {kind} and a reason, and neither may be empty.")
    if kind == "command" and not _is_one_command(subject):
        raise UsageError("A rule names one command, without pipes or chains, like 'npm install'.")
    rule: Rule = {
        "id": rule_id or f"R-{os.urandom(3).hex()}",
        "because": redacted_line(because, 500),
        "warn": warn,
        "ts": clock.now(),
    }
    rule[kind] = redacted_line(subject, 500)
    return rule


def _is_one_command(text: str) -> bool:
    commands = Parser(text).commands
    return len(commands) == 1 and bool(commands[0].words)


def line_of(rule: Rule) -> str:
    """Return the rule's line in the file. People read that, so the id and the subject come first."""
    kind, subject = rules.subject_of(rule)
    return files.encode({"id": rule["id"], kind: subject, **rule}).decode()


def add(project: Project, rule: Rule) -> None:
    with locked(project.committed(_LOCK)):
        files.append(project.in_force(rules.FILE), line_of(rule).encode(), files.SHARED)


def remove(project: Project, rule_id: str) -> None:
    path = project.in_force(rules.FILE)
    with locked(project.committed(_LOCK)):
        text = files.read_bytes(path)
        kept = without(text, rule_id)
        if kept == text:
            raise HarnessError(f"No rule has the id {rule_id}. `harness rule list` shows them.")
        files.replace(path, kept, os.stat(path).st_mode & 0o777)


def without(text: bytes, rule_id: str) -> bytes:
    """Return the file's text without the rule's lines. Every other byte stays."""
    lines = text.splitlines(keepends=True)
    return b"".join(line for line in lines if (jsonl.parse(line) or {}).get("id") != rule_id)


def firings(project: Project) -> dict[str, list[Firing]]:
    """Return each rule's firings by its id. A call that was delivered twice counts once."""
    distinct: dict[tuple[str, str], Firing] = {}
    for row in jsonl.read(rules.firings_file(project)):
        firing: Firing = {
            "rule": jsonl.text_at(row, "rule"),
            "ts": jsonl.text_at(row, "ts"),
            "session": jsonl.text_at(row, "session"),
            "call": jsonl.text_at(row, "call"),
        }
        distinct[firing["rule"], firing["call"]] = firing
    by_rule: dict[str, list[Firing]] = {}
    for firing in distinct.values():
        by_rule.setdefault(firing["rule"], []).append(firing)
    return by_rule


def listing(project: Project) -> list[ListedRule]:
    fired = firings(project)
    return [{**rule, "fired": len(fired.get(rule["id"], []))} for rule in rules.load(project)]
