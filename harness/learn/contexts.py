"""The shape of an action: a command's program and subcommand, an edited file's folder and extension, or a tool."""

import os
import shlex
from collections.abc import Sequence

from harness.base import globs, is_plain_name
from harness.base.steps import CallStep, UndoStep
from harness.guard import command_match
from harness.learn.shapes import Context, ContextKind, Shape
from harness.project import Project
from harness.session import Session
from harness.shell import argv
from harness.shell.line import commands_of
from harness.shell.steps import shell_step

_WITH_SUBCOMMANDS = """
apt apt-get aws az brew bun bundle cargo composer conda deno docker docker-compose dotnet gcloud gem gh git go gradle
helm just kubectl make mise mvn npm pip pipx pnpm podman poetry prisma rails rake systemctl task terraform uv yarn
"""
_INTERPRETERS = ("python", "node", "bash", "sh", "zsh", "ruby", "perl", "php", "tsx", "ts-node")
_GROUPS = ("run", "compose", "pip", "pr", "migrate", "db")  # words that still need the next one to mean something
_VALUE_OPTIONS = ("-C", "--prefix", "--cwd", "--dir", "--filter", "-n", "--namespace", "-f", "--context", "-w")
_ACTIONS: dict[ContextKind, str] = {
    "command": "run `{}`",
    "path": "edit `{}`",
    "tool": "use the tool `{}`",
    "check": "push without `{}` having passed",
    "instruction": "work",
}
PUSH = "git push"


def of_call(session: Session, call: CallStep | UndoStep) -> list[Shape]:
    """Return what the call, or the undoing, was about."""
    if call["kind"] == "call" and call["runs"]:
        return [_of_command(words, with_operand=False) for words in _telling_commands(call["runs"]) if words]
    if call["kind"] == "undo" or call["edits"]:
        return of_files(session.project, [session.relative(path) for path in call["edits"]])
    if call["shell"]:
        return _of_lookup(call["summary"])
    if not call["tool"]:
        return []
    if call["mcp"]:
        return [{"kind": "tool", "subject": call["tool"]}]
    return [{"kind": "other", "subject": call["tool"]}]


def _telling_commands(chain: list[list[str]]) -> list[list[str]]:
    """Return the chain without staging and checking, which are not why it is refused unless they are all of it."""
    telling = [words for words in chain if words[:2] != ["git", "add"] and not _is_check(words)]
    return telling or chain


def _is_check(words: list[str]) -> bool:
    return shell_step(shlex.join(words), "")["acts"] == ["check"]


def _of_lookup(line: str) -> list[Shape]:
    """Return the line's first command with its operand: a mere lookup is refused for what it looks at."""
    for command in commands_of(line, ""):
        if command.program not in ("", "cd"):
            return [_of_command(command.words, with_operand=True)]
    return []


def of_files(project: Project, paths: list[str]) -> list[Shape]:
    """Return a pattern for each path. Those outside the project are left out, since a rule is committed."""
    relative = [project.relative(path) for path in paths]
    patterns = [_pattern_of(project, path) for path in relative if not path.startswith(("/", ".."))]
    return [{"kind": "path", "subject": pattern} for pattern in dict.fromkeys(patterns)]


def _pattern_of(project: Project, path: str) -> str:
    folder, name = os.path.split(path.rstrip("/"))
    if globs.is_glob(name) or path.endswith("/") or os.path.isdir(f"{project.root}/{path}"):
        return path.rstrip("/")
    if extension := os.path.splitext(name)[1]:
        name = f"*{extension}"
    return f"{folder or '.'}/{name}"


def _of_command(words: list[str], *, with_operand: bool) -> Shape:
    words = argv.behind_runner(words) or words
    program = command_match.program_of(words)
    operands = argv.operands(words, () if program == "git" else _VALUE_OPTIONS)
    needs_operand = with_operand or program in _INTERPRETERS  # a script is to its interpreter what a subcommand is
    naming = operands[:1] if needs_operand else _subcommand(program, operands)
    plain = [command_match.usual(program, word) for word in naming if _is_plain_operand(word)]
    is_vague = program == "harness" or (needs_operand and not plain)
    return {
        "kind": "other" if is_vague else "command",
        "subject": shlex.join([program, *plain]),
        "flags": _plain_flags(program, words),
    }


def _subcommand(program: str, operands: list[str]) -> list[str]:
    if program not in _WITH_SUBCOMMANDS.split():
        return []
    if operands and operands[0] in _GROUPS:
        return operands[:2]
    return operands[:1]


def _plain_flags(program: str, words: list[str]) -> list[str]:
    flags = argv.flags(words)
    if program in command_match.WHOLE_WORD_OPTIONS:
        flags = {word.partition("=")[0] for word in words if word.startswith("-") and word.strip("-")}
    return sorted(command_match.usual(program, flag) for flag in flags if _has_plain_characters(flag))


def _is_plain_operand(word: str) -> bool:
    """Return whether it is a name, a relative path or a script such as `db:reset`."""
    return not word.startswith("/") and _has_plain_characters(word.replace(":", "-").replace("/", "-"))


def _has_plain_characters(word: str) -> bool:
    return is_plain_name(f"x{word}")  # a name may not start with a dot or a dash, but these words may


def shared(shapes: Sequence[Shape]) -> Shape:
    """Return one shape for those of the same subject, with the flags that they all have."""
    first = shapes[0]
    flags = set.intersection(*(set(shape.get("flags", ())) for shape in shapes))
    subject = " ".join([first["subject"], *sorted(flags)])
    return {"kind": first["kind"], "subject": subject}


def occurs_in(session: Session, context: Context, call: CallStep) -> bool:
    """Return whether a rule for this context would have met the call."""
    if context["kind"] == "instruction":
        return False
    if context["kind"] == "check":
        return _runs_command(call, PUSH.split())
    if context["kind"] == "tool":
        return call["tool"] == context["subject"]
    if context["kind"] == "path":
        return any(globs.matches(context["subject"], session.relative(path)) for path in call["edits"])
    return _runs_command(call, command_match.words_of(context["subject"]))


def _runs_command(call: CallStep, wanted: list[str]) -> bool:
    # Most calls do not even mention the program, and parsing them all is slow.
    if not wanted or wanted[0] not in f"{call['summary']} {call['runs']}":
        return False
    commands = call["runs"] + [command.words for command in commands_of(call["summary"], "")]
    spellings = [spelling for words in commands if words for spelling in command_match.spellings(words)]
    return any(command_match.covers(wanted, words) for words in spellings)


def in_words(context: Context) -> str:
    return _ACTIONS[context["kind"]].format(context["subject"])
