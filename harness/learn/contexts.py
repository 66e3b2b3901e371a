"""The shape of an action: a command's program and subcommand, an edited file's folder and extension, or a tool."""

import os
import shlex

from harness.base import globs
from harness.base.shapes import Json
from harness.base.text import is_plain_name
from harness.guard import command_match
from harness.project.paths import Project
from harness.session.folder import Session
from harness.shell import argv
from harness.shell.line import commands_of
from harness.shell.steps import shell_step

_WITH_SUBCOMMANDS = """
apt apt-get aws az brew bun bundle cargo composer conda deno docker docker-compose dotnet gcloud gem gh git go gradle
helm just kubectl make mvn npm pip pipx pnpm podman poetry prisma rails systemctl terraform uv yarn
"""
_INTERPRETERS = ("python", "node", "bash", "sh", "zsh", "ruby", "perl", "php", "tsx", "ts-node")
_GROUPS = ("run", "compose", "pip", "pr", "migrate", "db")  # words that still need the next one to mean something
_VALUE_OPTIONS = ("-C", "--prefix", "--cwd", "--dir", "--filter", "-n", "--namespace", "-f", "--context", "-w")


def of_call(session: Session, call: Json) -> list[Json]:
    """Each has a `kind` and a `subject`, as a rule does. The kind `other` counts as a signal, but suits no rule."""
    commands, tool = call.get("runs", []), call.get("tool", "")
    if not commands and call.get("edits"):
        return of_files(session.project, list(map(session.relative, call["edits"])))
    if not commands and tool == "Bash":  # a mere lookup is refused for what it looks at
        lookups = [each.words for each in commands_of(call["summary"], "") if each.program not in ("", "cd")]
        return [_of_command(words, with_operand=True) for words in lookups[:1]]
    if not commands:
        return [{"kind": "tool" if tool.startswith("mcp__") else "other", "subject": tool}] if tool else []
    # Staging and checking are not why a chain is refused.
    telling = [
        words
        for words in commands
        if words[:2] != ["git", "add"] and shell_step(shlex.join(words), "")["acts"] != ["check"]
    ]
    return [_of_command(words, with_operand=False) for words in telling or commands if words]


def of_files(project: Project, paths: list[str]) -> list[Json]:
    subjects = []
    for path in map(project.relative, paths):
        folder, name = os.path.split(path.rstrip("/"))
        if os.path.isabs(path) or path.startswith(".."):
            continue  # a rule is committed, and must hold no path of one machine
        if globs.is_glob(name) or path.endswith("/") or os.path.isdir(f"{project.root}/{path}"):
            subjects.append(path.rstrip("/"))
        else:
            extension = os.path.splitext(name)[1]
            subjects.append(f"{folder or '.'}/{'*' + extension if extension else name}")
    return [{"kind": "path", "subject": subject} for subject in dict.fromkeys(subjects)]


def _of_command(words: list[str], *, with_operand: bool) -> Json:
    words = argv.behind_runner(words) or words
    program = command_match.program_of(words)
    operands = argv.operands(words, () if program == "git" else _VALUE_OPTIONS)
    named = []
    if with_operand or program in _INTERPRETERS:  # a script is to its interpreter what a subcommand is
        named = operands[:1]
    elif program in _WITH_SUBCOMMANDS.split():
        named = operands[: 2 if operands[:1] and operands[0] in _GROUPS else 1]
    plain = [
        word for word in named if word[:1] != "/" and is_plain_name("x" + word.replace(":", "-").replace("/", "-"))
    ]
    subject = shlex.join([program, *(command_match.usual(program, word) for word in plain)])
    flags = sorted(command_match.usual(program, flag) for flag in argv.flags(words) if is_plain_name("x" + flag))
    is_vague = program == "harness" or (not plain and (with_operand or program in _INTERPRETERS))
    return {"kind": "other" if is_vague else "command", "subject": subject, "flags": flags}


def shared(shapes: list[Json]) -> Json:
    """One context for shapes of the same subject, with the flags that they all have."""
    flags = set.intersection(*(set(shape.get("flags", ())) for shape in shapes))
    return {"kind": shapes[0]["kind"], "subject": " ".join([shapes[0]["subject"], *sorted(flags)])}


def occurs_in(session: Session, context: Json, call: Json) -> bool:
    """Whether a rule for this context would have met the call."""
    if context["kind"] == "tool":
        return bool(call.get("tool") == context["subject"])
    if context["kind"] == "path":
        paths = map(session.relative, call.get("edits", ()))
        return any(globs.matches(context["subject"], path) for path in paths)
    wanted = command_match.words_of(context["subject"])
    if not wanted or (wanted[0] not in call["summary"] and wanted[0] not in str(call.get("runs"))):
        return False
    commands = call.get("runs", []) + [command.words for command in commands_of(call["summary"], "")]
    return any(
        command_match.covers(wanted, words)
        for command in commands
        if command
        for words in command_match.spellings(command)
    )


def in_words(context: Json) -> str:
    verb = {"command": "run", "path": "edit", "tool": "use the tool"}[context["kind"]]
    return f"{verb} `{context['subject']}`"
