"""The project's rules, and which of them a call meets."""

import os

from harness.base import clock, files, jsonl
from harness.base.shapes import Json
from harness.base.text import fingerprint, one_line
from harness.guard.shapes import Firing, Rule, RuleKind, RuleWords, SubjectKind
from harness.project.paths import GLOBAL, Project, user_path
from harness.session.folder import Session
from harness.shell.syntax import Command

FILE = ".harness/rules.jsonl"
SUBJECTS: tuple[RuleKind, ...] = ("command", "path", "tool")
STOP = "stop"  # as a rule's `before`, the end of a turn
CHECK_FLAG = "check-started"  # of a session whose last call ran a required command; it holds the checkout's root


def turn_flag(root: str) -> str:
    """Return the flag that holds a turn's time, and a fingerprint of this checkout's files before its first call."""
    return f"files-at-turn-{fingerprint(root)}"


def worktree_roots(project: Project) -> list[str]:
    """Return the project's root in each worktree of the clone, the one at hand first."""
    roots = [project.root, project.main]
    listed = f"{project.common_dir}/worktrees"
    for name in files.names(listed) if project.common_dir else []:
        if pointer := os.fsdecode(files.read_bytes(f"{listed}/{name}/gitdir")).strip():
            top = os.path.dirname(os.path.realpath(os.path.join(listed, name, pointer)))
            roots.append(top + project.subfolder)
    return list(dict.fromkeys(roots))


def load(project: Project, *, only_global: bool = False) -> list[Rule]:
    """Return the person's own rules, then the project's. No line or slot of the project's bears on the first."""
    users = of_user()
    if only_global:
        return users
    try:
        rows = jsonl.read(project.in_force(FILE))
    except OSError:
        if not users:
            raise
        return users  # a session's start and doctor report the file
    taken = {rule["id"] for rule in users}
    return users + [rule for rule in in_force(rows) if rule["id"] not in taken]


def users_file() -> str:
    return user_path(f"{GLOBAL}/{FILE}")


def of_user() -> list[Rule]:
    """Return the rules that hold in all of this person's projects."""
    return [{**rule, "global": True} for rule in in_force(jsonl.read(users_file()))]


def in_force(rows: list[Json]) -> list[Rule]:
    """Return the valid rules of one file that were not removed. Of two lines with one id, the later counts."""
    by_id: dict[str, Json] = {}
    removed = []
    for row in rows:
        if is_removal(row):
            by_id.pop(row["id"], None)
            if row.get("added"):  # a merge can put a copy of the rule below its removal
                removed.append((row["id"], row["added"]))
        elif is_rule(row) and (row["id"], row.get("ts")) not in removed:
            by_id[row["id"]] = row
    return [_completed(row) for row in by_id.values()]


def is_removal(row: Json) -> bool:
    return bool(row.get("removed")) and isinstance(row.get("id"), str)


def is_rule(row: Json) -> bool:
    """Return whether the row has an id, and either exactly one thing that it bans or a whole requirement."""
    if not isinstance(row.get("id"), str):
        return False
    if "before" in row or "require" in row:
        return bool(jsonl.text_at(row, "before") and jsonl.text_at(row, "require"))
    subjects = [row[kind] for kind in SUBJECTS if row.get(kind)]
    return len(subjects) == 1 and isinstance(subjects[0], str)


def only_warns(row: Json) -> bool:
    return row.get("warn") in (True, "true")


def _completed(row: Json) -> Rule:
    """Fill in what a rule that was written by hand may lack."""
    row["because"] = str(row.get("because") or "")
    row["warn"] = only_warns(row)
    row.setdefault("ts", "")
    row.pop("global", None)
    if "before" in row:
        for kind in SUBJECTS:  # such as the stand-in that `rule_book` writes for release 0.1
            row.pop(kind, None)
    return row  # type: ignore[return-value]


def subject_of(rule: Rule) -> tuple[SubjectKind, str]:
    """Return the kind of thing that the rule is about, and its name for it."""
    for kind in SUBJECTS:
        if subject := rule.get(kind):
            return kind, subject
    return "before", rule["before"]


def met_by(project: Project, rules: list[Rule], tool: str, commands: list[Command], edits: list[str]) -> list[Rule]:
    """Return the rules that a call meets which runs these commands and writes these absolute paths."""
    if not rules or not edits:
        return matching(rules, tool, commands, [], [])
    paths = [alias for path in edits for alias in project.aliases(path)]
    if any(rule.get("path", "").startswith("~") for rule in rules):  # the project itself may be under it
        paths += edits
    folders = [project.relative(f"{path}/") for path in edits if os.path.isdir(path)]
    return matching(rules, tool, commands, paths, folders, ignore_case=_ignores_case(project))


def _ignores_case(project: Project) -> bool:
    return os.path.exists(f"{project.main}/{'.GIT' if project.is_guest else '.HARNESS'}")


def matching(
    rules: list[Rule],
    tool: str,
    commands: list[Command],
    paths: list[str],
    folders: list[str],
    *,
    ignore_case: bool = False,
) -> list[Rule]:
    """Return the rules that a call meets. `folders` are those of `paths` that go with all that is in them.

    A rule that requires is among them whether or not it is satisfied.
    """
    subjects = [subject_of(rule) for rule in rules]
    texts = [subject for kind, subject in subjects if kind in ("command", "before")]
    patterns = [subject for kind, subject in subjects if kind == "path"]
    met_commands = _met_commands(texts, commands)
    met: dict[SubjectKind, list[str]] = {
        "command": met_commands,
        "before": [text for text in met_commands if text != STOP],
        "path": _met_patterns(patterns, paths, folders, ignore_case=ignore_case),
        "tool": [tool],
    }
    return [rule for rule, (kind, subject) in zip(rules, subjects, strict=True) if subject in met[kind]]


def _met_commands(texts: list[str], commands: list[Command]) -> list[str]:
    if not texts or not commands:
        return []
    from harness.guard import command_match

    return command_match.named_by(texts, commands)


def _met_patterns(patterns: list[str], paths: list[str], folders: list[str], *, ignore_case: bool) -> list[str]:
    if not patterns or not paths:
        return []
    from harness.base import globs

    return globs.met(patterns, paths, folders, ignore_case=ignore_case)


def in_words(rule: Rule) -> RuleWords:
    """Return the rule's parts, each as one short line."""
    because = one_line(rule["because"] or "no reason was given", 500)
    return {
        "id": one_line(rule["id"], 40),
        "whose": "the user's global" if rule.get("global") else "this project's",
        "subject": _subject_in_words(rule),
        "because": because.rstrip("."),
    }


def _subject_in_words(rule: Rule) -> str:
    kind, subject = subject_of(rule)
    if kind != "before":
        return f"{kind} `{one_line(subject, 120)}`"
    moment = "the end of a turn" if subject == STOP else f"`{one_line(subject, 120)}`"
    return f"`{one_line(rule['require'], 120)}` before {moment}"


def firings_file(project: Project) -> str:
    return project.personal("metrics/rule-firings.jsonl")


def log_firings(session: Session, call_id: str, rule_ids: list[str]) -> None:
    now = clock.now()
    rows: list[Firing] = [{"rule": rule, "ts": now, "session": session.id, "call": call_id or now} for rule in rule_ids]
    jsonl.append(firings_file(session.project), rows)
