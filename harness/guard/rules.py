"""The project's rules, and which of them a call meets."""

from __future__ import annotations

from harness import clock, globs, jsonl, shell
from harness.shell_syntax import Parser
from harness.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project import Project
    from harness.session.folder import Session
    from harness.shapes import Json
    from harness.shell_syntax import Command

FILE = ".harness/rules.jsonl"
SUBJECTS = ("command", "path", "tool")
_SPELLINGS = {
    "npm": {"i": "install", "add": "install", "-g": "--global"},
    "pnpm": {"i": "install"},
    "git": {"-f": "--force"},
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
}


def load(project: Project) -> list[Json]:
    rows = jsonl.read(project.in_force(FILE))
    return list({row["id"]: row for row in rows if is_rule(row)}.values())


def is_rule(row: Json) -> bool:
    return isinstance(row.get("id"), str) and isinstance(row.get("command") or row.get("path") or row.get("tool"), str)


def matching(rules: list[Json], tool: str, commands: list[Command], paths: list[str]) -> list[Json]:
    spelt = [words for command in commands if command.words for words in spellings(command.words)]
    programs = {program_of(words) for words in spelt}
    found = []
    for rule in rules:
        if text := rule.get("command"):
            # Splitting 50 rules on every call would show in the benchmark.
            wanted = words_of(text) if [program for program in programs if program in text] else []
            met = bool(wanted) and any(covers(wanted, words) for words in spelt)
        elif rule.get("path"):
            met = bool([path for path in paths if globs.matches(rule["path"], path)])
        else:
            met = rule.get("tool") == tool
        if met:
            found.append(rule)
    return found


def spellings(words: list[str]) -> list[list[str]]:
    """`python -m pip install` is also `pip install`."""
    inner = shell.behind_runner(words)
    return [words, inner] if inner and len(inner) != len(words) else [words]


def words_of(text: str) -> list[str]:
    commands = Parser(text).commands
    return commands[0].words if commands else []


def covers(wanted: list[str], words: list[str]) -> bool:
    """The same program, the rule's operands first and in order, and its flags anywhere."""
    if program_of(wanted) != program_of(words):
        return False
    program = program_of(words)
    if not {usual(program, flag) for flag in shell.flags(wanted)} <= {usual(program, f) for f in shell.flags(words)}:
        return False
    remaining = [usual(program, word) for word in shell.operands(wanted)]
    for previous, word in zip(words, words[1:], strict=False):  # noqa: RUF007
        if remaining and usual(program, word) == remaining[0]:
            del remaining[0]
        elif not word.startswith("-") and not (previous.startswith("-") and "=" not in previous):
            break  # another operand, and not the value of an option
    return not remaining


def usual(program: str, word: str) -> str:
    return _SPELLINGS.get(program, {}).get(word, word)


def program_of(words: list[str]) -> str:
    name = words[0].rpartition("/")[2]
    return name.rstrip("0123456789.") if name.startswith(("pip", "python")) else name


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
