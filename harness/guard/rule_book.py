"""Adding, listing and removing rules."""

import os

from harness.base import clock, files, jsonl
from harness.base.errors import HarnessError, UsageError
from harness.base.locks import locked
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.guard import rules
from harness.project.paths import Project
from harness.shell.syntax import Parser


def make(kind: str, subject: str, because: str, *, warn: bool, rule_id: str = "") -> Json:
    commands = Parser(subject).commands
    if not subject.strip() or not because.strip():
        raise UsageError(f"A rule needs a {kind} and a reason, and neither may be empty.")
    if kind == "command" and not (len(commands) == 1 and commands[0].words):
        raise UsageError("A rule names one command, without pipes or chains, like 'npm install'.")
    rule_id = rule_id or f"R-{os.urandom(3).hex()}"
    return {
        "id": rule_id,
        kind: redacted_line(subject, 500),
        "because": redacted_line(because, 500),
        "warn": warn,
        "ts": clock.now(),
    }


def add(project: Project, rule: Json) -> None:
    with locked(project.committed("state/rules.lock")):
        jsonl.append(project.in_force(rules.FILE), [rule], files.SHARED)


def remove(project: Project, rule_id: str) -> None:
    path = project.in_force(rules.FILE)
    with locked(project.committed("state/rules.lock")):
        text = files.read_bytes(path)
        kept = without(text, rule_id)
        if kept == text:
            raise HarnessError(f"No rule has the id {rule_id}. `harness rule list` shows them.")
        files.replace(path, kept, os.stat(path).st_mode & 0o777)


def without(text: bytes, rule_id: str) -> bytes:
    lines = text.splitlines(keepends=True)
    return b"".join(line for line in lines if (jsonl.parse(line) or {}).get("id") != rule_id)


def firings(project: Project) -> dict[str, list[Json]]:
    distinct = {(str(row.get("rule")), str(row.get("call"))): row for row in jsonl.read(rules.firings_file(project))}
    by_rule: dict[str, list[Json]] = {}
    for (rule_id, _), row in distinct.items():
        by_rule.setdefault(rule_id, []).append(row)
    return by_rule


def listing(project: Project) -> list[Json]:
    fired = firings(project)
    return [rule | {"fired": len(fired.get(rule["id"], []))} for rule in rules.load(project)]
