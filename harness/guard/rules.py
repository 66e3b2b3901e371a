"""The project's rules, and which of them a call meets."""

from __future__ import annotations

from harness.base import clock, jsonl
from harness.base.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.paths import Project
    from harness.session.folder import Session
    from harness.shell.syntax import Command

FILE = ".harness/rules.jsonl"
SUBJECTS = ("command", "path", "tool")


def load(project: Project) -> list[Json]:
    rows = jsonl.read(project.in_force(FILE))
    return list({row["id"]: row for row in rows if is_rule(row)}.values())


def is_rule(row: Json) -> bool:
    subjects = [row[key] for key in SUBJECTS if row.get(key)]
    return isinstance(row.get("id"), str) and len(subjects) == 1 and isinstance(subjects[0], str)


def matching(rules: list[Json], tool: str, commands: list[Command], paths: list[str], folders: list[str]) -> list[Json]:
    """`folders` are those of `paths` that go as a whole, with all that is in them."""
    texts, patterns = ([rule[key] for rule in rules if rule.get(key)] for key in ("command", "path"))
    met_commands, met_paths = [], []
    if texts and commands:
        from harness.guard import command_match

        met_commands = command_match.named_by(texts, commands)
    if patterns and paths:
        from harness.base import globs

        met_paths = [pattern for path in paths for pattern in patterns if globs.matches(pattern, path)]
        met_paths += [pattern for folder in folders for pattern in patterns if globs.may_hold(folder, pattern)]
    return [r for r in rules if r.get("command") in met_commands or r.get("path") in met_paths or r.get("tool") == tool]


def in_words(rule: Json) -> dict[str, str]:
    kind = next(key for key in SUBJECTS if rule.get(key))
    because = one_line(str(rule.get("because") or "no reason was given"), 500).rstrip(".")
    return {"id": one_line(rule["id"], 40), "subject": f"{kind} `{one_line(rule[kind], 120)}`", "because": because}


def firings_file(project: Project) -> str:
    return project.personal("metrics/rule-firings.jsonl")


def log_firings(session: Session, call_id: str, rule_ids: list[str]) -> None:
    now = clock.now()
    rows = [{"rule": rule, "ts": now, "session": session.id, "call": call_id or now} for rule in rule_ids]
    jsonl.append(firings_file(session.project), rows)
