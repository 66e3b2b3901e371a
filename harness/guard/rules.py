"""The project's rules, and which of them a call meets."""

import os
import re
from typing import Literal, NotRequired, TypedDict

from harness.base import Json, clock, files, fingerprint, jsonl, one_line
from harness.project import GLOBAL, Project, Reach, say, user_path
from harness.session import Session
from harness.shell import Command
from harness.store import steps
from harness.store.steps import Hit

RuleKind = Literal["command", "path", "tool"]
"""What a rule can ban."""

FILE = ".harness/rules.jsonl"
SUBJECTS: tuple[RuleKind, ...] = ("command", "path", "tool")
STOP = "stop"  # as a rule's `before`, the end of a turn
CHECK_FLAG = "check-started"  # of a session whose last call ran a required command; it holds the checkout's root

_WRAPPING = r"[A-Z]\w+\((.+)\)|`([^`]+)`"  # a host's permission rule, or Markdown
PLACEHOLDER = r"(?<!\S)(<[\w-]+>|\.\.\.|…)(?!\S)"
_PLAIN_PATH = r"(?!.*[./]/)[\w*.][\w*./-]*"


class Rule(Reach):
    """It has exactly one of `command`, `path`, `tool` and `before`. `subject_of` tells which."""

    id: str
    command: NotRequired[str]
    path: NotRequired[str]
    tool: NotRequired[str]
    before: NotRequired[str]  # a command, or `STOP`
    require: NotRequired[str]  # with `before`: the command that must have passed
    worktree: NotRequired[str]  # added on reading: the root of the other worktree whose file has it
    because: str
    warn: bool
    ts: str


class RuleWords(TypedDict):
    id: str
    whose: str
    subject: str
    because: str


def turn_flag(root: str) -> str:
    """Return the flag that holds a turn's time, and a fingerprint of this checkout's files before its first call."""
    return f"files-at-turn-{fingerprint(root)}"


def load(project: Project, *, only_global: bool = False) -> list[Rule]:
    """Return the person's own rules, then the project's. No line or slot of the project's bears on the first."""
    users = of_user()
    if only_global:
        return users
    try:
        own = jsonl.read(project.in_force(FILE))
    except OSError:
        if not users:
            raise
        return users  # a session's start and doctor report the file
    others = {root: jsonl.read(path) for root, path in files_of_other_worktrees(project).items()}
    removed = {removal for rows in (own, *others.values()) for removal in _removals(rows)}
    found = {rule["id"]: rule for rule in users}
    for root, rows in {"": own, **others}.items():
        removed_elsewhere = removed - _removals(rows)
        for rule in in_force(rows):
            if rule["id"] not in found and (rule["id"], str(rule["ts"])) not in removed_elsewhere:
                found[rule["id"]] = {**rule, "worktree": root} if root else rule
    return list(found.values())


def files_of_other_worktrees(project: Project) -> dict[str, str]:
    """Return their rules files by their roots. What one of them adds or removes does not wait for a merge."""
    if project.is_global_only:  # all worktrees share its one file
        return {}
    paths = {root: Project(root).in_force(FILE) for root in project.worktree_roots()[1:]}
    return {root: path for root, path in paths.items() if files.is_readable(path)}


def _removals(rows: list[Json]) -> set[tuple[str, str]]:
    return {(row["id"], str(row.get("added", ""))) for row in rows if is_removal(row)}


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
    """Fill in what a rule that was written by hand may lack, and spell it as `rule add` would have."""
    rule = {key: value for key, value in row.items() if key not in ("global", "worktree")}
    rule["because"] = str(row.get("because") or "")
    rule["warn"] = only_warns(row)
    rule.setdefault("ts", "")
    if "before" in row:
        for kind in SUBJECTS:  # an earlier release wrote a `tool` into such a line
            rule.pop(kind, None)
        rule["before"] = plain_before(row["before"])
        rule["require"] = plain_command(row["require"])
    elif row.get("command"):
        rule["command"] = plain_command(row["command"]) or row["command"]
    elif row.get("tool"):
        rule["tool"] = one_line(row["tool"]) or row["tool"]
    return rule  # type: ignore[return-value]


def plain_command(typed: str) -> str:
    """Return a command without what pasting brings along: odd spaces, a wrapping, a placeholder for `*`."""
    text = "\n".join(map(one_line, typed.strip().splitlines()))
    if wrapped := re.fullmatch(_WRAPPING, text):
        text = wrapped[1] or wrapped[2]
    return re.sub(PLACEHOLDER, "*", text)


def plain_before(typed: str) -> str:
    text = plain_command(typed)
    return STOP if text.lower() == STOP else text


def patterns_of(project: Project, path: str) -> list[str]:
    """Return a rule's path as it stands, and as `rule add` would have spelt it. That depends on the files there are."""
    if re.fullmatch(_PLAIN_PATH, path):
        return [path]
    from harness.project import typed_paths

    mended = typed_paths.pattern(project, one_line(path), from_root=True) or path
    as_in_gitignore = [f".{mended}"] if mended.startswith("/") else []
    return list(dict.fromkeys([path, mended, *as_in_gitignore]))


def subject_of(rule: Rule) -> tuple[RuleKind | Literal["before"], str]:
    """Return the kind of thing that the rule is about, and its name for it."""
    for kind in SUBJECTS:
        if subject := rule.get(kind):
            return kind, subject
    return "before", rule["before"]


def met_by(project: Project, rules: list[Rule], tool: str, commands: list[Command], edits: list[str]) -> list[Rule]:
    """Return the rules that a call meets which runs these commands and writes these absolute paths.

    A rule that requires is among them whether or not it is satisfied.
    """
    subjects = [subject_of(rule) for rule in rules]
    met = {("tool", tool)}
    if commands and (texts := [subject for kind, subject in subjects if kind in ("command", "before")]):
        from harness.guard import command_match

        met |= {(kind, text) for text in command_match.named_by(texts, commands) for kind in ("command", "before")}
        met.discard(("before", STOP))
    if edits and (paths := [subject for kind, subject in subjects if kind == "path"]):
        met |= {("path", path) for path in _met_paths(project, paths, edits)}
    return [rule for rule in rules if subject_of(rule) in met]


def _met_paths(project: Project, paths: list[str], edits: list[str]) -> list[str]:
    from harness.base import globs

    patterns = {path: patterns_of(project, path) for path in paths}
    every_pattern = [pattern for spellings in patterns.values() for pattern in spellings]
    roots = project.worktree_roots()
    names = [name for path in edits for name in names_of(project, roots, path)]
    if any(pattern.startswith("~") for pattern in every_pattern):  # the project itself may be under it
        names += edits
    folders = [path for path in edits if os.path.isdir(path)]  # these go with all that is in them
    folder_names = [project.relative(f"{path}/") for path in folders]
    folder_names += [name for path in folders for name in names_of(project, roots, path)]
    ignores_case = os.path.exists(f"{project.main}/{'.GIT' if project.is_global_only else '.HARNESS'}")
    met = globs.met(every_pattern, names, folder_names, ignore_case=ignores_case)
    return [path for path in paths if any(pattern in met for pattern in patterns[path])]


def names_of(project: Project, roots: list[str], path: str) -> list[str]:
    """Return an absolute path's names in the project, and in whichever of these worktrees holds it."""
    spellings = {path, os.path.realpath(path)} if roots[1:] else set()
    inside = [each.removeprefix(f"{root}/") for each in spellings for root in roots if each.startswith(f"{root}/")]
    return project.aliases(path) + inside


def in_words(rule: Rule) -> RuleWords:
    """Return the rule's parts, each as one short line."""
    kind, subject = subject_of(rule)
    named = "the end of a turn" if (kind, subject) == ("before", STOP) else f"`{one_line(subject, 120)}`"
    return {
        "id": one_line(rule["id"], 40),
        "whose": "the user's global" if rule.get("global") else "this project's",
        "subject": f"`{one_line(rule['require'], 120)}` before {named}" if kind == "before" else f"{kind} {named}",
        "because": one_line(rule["because"] or "no reason was given", 500).rstrip("."),
    }


def told(message: str, rule: Rule, **values: str) -> str:
    """Return one of the messages about a rule."""
    return say(f"guard.{message}", **in_words(rule), **values)


def log_hits(session: Session, call_id: str, rule_ids: list[str]) -> None:
    now = clock.now()
    hits: list[Hit] = [{"rule": rule, "ts": now, "session": session.id, "call": call_id or now} for rule in rule_ids]
    steps.add_hits(session.record, hits)
