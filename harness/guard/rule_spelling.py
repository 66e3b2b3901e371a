"""Turning what was typed for a rule into text that will match, and naming what in a rules file would not."""

import os
import re

from harness.base import Json, UsageError, jsonl, one_line
from harness.base.redact import MASK, redact
from harness.guard import command_match, rules
from harness.project import Project, say, typed_paths
from harness.shell import Parser, course
from harness.shell.line import commands_of

_LONGEST = 500
_LIST = r"[\w -]+(, [\w -]+)+"
_REGULAR_EXPRESSION = r"^\^|\$$|\\\."
# What a word processor or a chat makes of dashes and quotes.
_TYPESET = ((r"(?<!\S)[—–−](?=\w\w)", "--"), (r"(?<!\S)[—–−](?=\w)", "-"), (r"(?<!\S)[“‘](.*?)[”’](?!\S)", r'"\1"'))


def command(typed: str) -> str:
    """Return the command that a rule is to meet, without a prompt's `$` or a closing `*` for any arguments."""
    text = plain = rules.plain_command(typed)
    for typeset, replacement in _TYPESET:
        plain = re.sub(typeset, replacement, plain)
    if plain != text:
        raise UsageError(f"This has a typeset dash or quote, which no command would match. Write: {redact(plain)}")
    if text.startswith("^"):
        raise UsageError("A rule is no regular expression. Write the command, with * for anything: 'git push --force*'")
    if re.fullmatch(_LIST, text):
        raise UsageError(f"A rule names one command. Add one for '{text.partition(',')[0]}', and one for each other.")
    text = command_match.bare(text)
    commands = Parser(text).commands
    if len(commands) != 1 or not commands[0].words:
        raise UsageError("A rule names one command, without pipes or chains, like 'npm install'.")
    if commands[0].writes:
        raise UsageError(f"A rule does not look at redirects. Write '{' '.join(commands[0].words)}', or use --path.")
    if "*" in command_match.program_of(command_match.words_of(text)):
        raise UsageError("A rule starts with a program's whole name, like 'git push --force*'.")
    return storable(text)


def before(typed: str) -> str:
    return rules.STOP if rules.plain_before(typed) == rules.STOP else command(typed)


def required_command(typed: str, guarded: str) -> str:
    """Return the command that must have passed. The model is told to run it, so it must be one that can be run."""
    if re.search(rules.PLACEHOLDER, typed):
        raise UsageError("--require names a command as it is run, without a placeholder.")
    text = command(typed)
    runs = commands_of(text, "")
    if len(runs) != 1 or not runs[0].words:
        raise UsageError("--require names one command, like 'make lint'. Add a rule for each.")
    if not any(deed["words"] for deed in course.deeds(runs)):
        raise UsageError(f"No run of '{text}' would be seen to pass. Put it in a script, and require that.")
    if text.endswith("*") and "/" not in runs[0].words[-1]:
        raise UsageError(f"--require names a command as it is run, without a wildcard: '{text.rstrip(':*')}'")
    if command_match.named_by([guarded], runs):
        raise UsageError(f"'{guarded}' also meets '{text}', which could then never run. Make --before more exact.")
    return text


def refuse_odd_path(root: str, path: str) -> None:
    """Raise for what is outside the project, or rather a list or a regular expression than a path."""
    if path.startswith(("/", "../")) or path == "..":
        raise UsageError(f"{path} is outside the project. Give a path from its root, like src/generated, or from ~.")
    if path.startswith("!"):
        raise UsageError("A path rule has no exceptions with `!`. Name what must not be written to.")
    if os.path.lexists(os.path.join(root, path)):
        return
    if ", " in path:
        raise UsageError(f"A rule names one path or glob. For several, write '{{{path.replace(', ', ',')}}}'.")
    if re.search(_REGULAR_EXPRESSION, path):
        raise UsageError("A path rule is a glob, like '*.lock' or 'src/gen/**', and no regular expression.")


def storable(text: str) -> str:
    """Return the text as one line, or raise if cutting or masking it would make the rule miss."""
    line = one_line(text)
    if len(line) > _LONGEST:
        raise UsageError(f"A rule's subject may have {_LONGEST} characters. Keep its start, and end it with *.")
    masked = redact(line)
    if masked != line and masked.replace(MASK, "*") != line:
        raise UsageError(say("guard.holds-secret", instead=masked.replace(MASK, "*")))
    return line


# Files that were edited by hand


def problems(project: Project) -> list[str]:
    """Return a sentence for each line of the project's or the person's rules that does not mean what it seems to."""
    shown = {project.in_force(rules.FILE): rules.FILE, rules.users_file(): rules.users_file()}
    return [problem for path in shown for problem in _problems_in(project, path, shown[path])]


def _problems_in(project: Project, path: str, shown: str) -> list[str]:
    def told(problem: str, number: int, row: Json, **values: object) -> str:
        return say(f"guard.line-{problem}", file=shown, line=number, id=one_line(row["id"], 40), **values)

    try:
        lines = jsonl.numbered(path)
    except OSError as error:
        return [say("guard.file-unreadable", file=shown, cause=error.strerror)]
    found = []
    latest: dict[str, tuple[int, Json]] = {}
    for number, row in lines:
        if row and rules.is_removal(row):
            latest.pop(row["id"], None)
        elif row and rules.is_rule(row):
            if row["id"] in latest:
                found.append(told("repeats", number, row, earlier=latest[row["id"]][0]))
            latest[row["id"]] = number, row
        else:
            found.append(say("guard.line-broken" if row is None else "guard.line-no-rule", file=shown, line=number))
    for number, row in latest.values():
        if not isinstance(row.get("warn", False), bool):
            found.append(told("warn", number, row, effect="warns" if rules.only_warns(row) else "refuses"))
        try:
            _spell(project, row)
        except UsageError as error:
            found.append(told("misspelt", number, row, cause=error))
    return found


def _spell(project: Project, row: Json) -> None:
    """Raise what `rule add` would have."""
    if "before" in row:
        required_command(row["require"], before(row["before"]))
    elif row.get("command"):
        command(row["command"])
    elif row.get("path"):
        if re.search(r"[\b\f\n\r\t]\S", row["path"]):
            raise UsageError("JSON reads a backslash before b, f, n, r or t as a control code. Write / instead.")
        path = typed_paths.pattern(project, one_line(row["path"]), from_root=True)
        is_on_this_machine = os.path.isabs(path) and os.path.lexists(path.partition("*")[0])
        if not is_on_this_machine:  # such a rule holds, though `rule add` makes none
            refuse_odd_path(project.root, path)
