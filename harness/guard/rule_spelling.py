"""Turning what was typed for a rule into text that will match, or refusing it with a spelling that would."""

import os
import re

from harness.base.errors import UsageError
from harness.base.redact import MASK, redact
from harness.base.text import one_line
from harness.guard import command_match
from harness.shell import course
from harness.shell.line import commands_of
from harness.shell.syntax import Parser

_LONGEST = 500
_WRAPPING = re.compile(r"[A-Z]\w+\((.+)\)|`([^`]+)`")  # a host's permission rule, or Markdown
_PLACEHOLDER = re.compile(r"(?<!\S)(<[\w-]+>|\.\.\.|…)(?!\S)")
_LIST = re.compile(r"[\w -]+(, [\w -]+)+")
_REGULAR_EXPRESSION = re.compile(r"^\^|\$$|\\\.")
# What a word processor or a chat makes of dashes and quotes.
_TYPESET = ((r"(?<!\S)[—–−](?=\w\w)", "--"), (r"(?<!\S)[—–−](?=\w)", "-"), (r"(?<!\S)[“‘](.*?)[”’](?!\S)", r'"\1"'))


def command(typed: str) -> str:
    """Return the command that a rule is to meet, without a prompt's `$` or a closing `*` for any arguments."""
    text = typed.strip()
    if wrapped := _WRAPPING.fullmatch(text):
        text = wrapped[1] or wrapped[2]
    _refuse_typeset(text)
    if text.startswith("^"):
        raise UsageError("A rule is no regular expression. Write the command, with * for anything: 'git push --force*'")
    if _LIST.fullmatch(text):
        raise UsageError(f"A rule names one command. Add one for '{text.partition(',')[0]}', and one for each other.")
    text = command_match.bare(_PLACEHOLDER.sub("*", text))
    commands = Parser(text).commands
    if len(commands) != 1 or not commands[0].words:
        raise UsageError("A rule names one command, without pipes or chains, like 'npm install'.")
    if commands[0].writes:
        raise UsageError(f"A rule does not look at redirects. Write '{' '.join(commands[0].words)}', or use --path.")
    if "*" in command_match.program_of(command_match.words_of(text)):
        raise UsageError("A rule starts with a program's whole name, like 'git push --force*'.")
    return storable(text)


def _refuse_typeset(text: str) -> None:
    plain = text
    for typeset, typed in _TYPESET:
        plain = re.sub(typeset, typed, plain)
    if plain != text:
        raise UsageError(f"This has a typeset dash or quote, which no command would match. Write: {redact(plain)}")


def required_command(typed: str, before: str) -> str:
    """Return the command that must have passed. The model is told to run it, so it must be one that can be run."""
    if _PLACEHOLDER.search(typed):
        raise UsageError("--require names a command as it is run, without a placeholder.")
    text = command(typed)
    runs = commands_of(text, "")
    if len(runs) != 1 or not runs[0].words:
        raise UsageError("--require names one command, like 'make lint'. Add a rule for each.")
    if not any(deed["words"] for deed in course.deeds(runs)):
        raise UsageError(f"No run of '{text}' would be seen to pass. Put it in a script, and require that.")
    if text.endswith("*") and "/" not in runs[0].words[-1]:
        raise UsageError(f"--require names a command as it is run, without a wildcard: '{text.rstrip(':*')}'")
    if command_match.named_by([before], runs):
        raise UsageError(f"'{before}' also meets '{text}', which could then never run. Make --before more exact.")
    return text


def refuse_odd_path(root: str, path: str) -> None:
    """Raise for what is rather a list or a regular expression than a path."""
    if os.path.lexists(os.path.join(root, path)):
        return
    if ", " in path:
        raise UsageError(f"A rule names one path or glob. For several, write '{{{path.replace(', ', ',')}}}'.")
    if _REGULAR_EXPRESSION.search(path):
        raise UsageError("A path rule is a glob, like '*.lock' or 'src/gen/**', and no regular expression.")


def storable(text: str) -> str:
    """Return the text as one line, or raise if cutting or masking it would make the rule miss."""
    line = one_line(text)
    if len(line) > _LONGEST:
        raise UsageError(f"A rule's subject may have {_LONGEST} characters. Keep its start, and end it with *.")
    masked = redact(line)
    if masked != line and masked.replace(MASK, "*") != line:
        raise UsageError(
            "Part of this looks like a secret, and rules are committed. "
            f"Put * in its place, which meets any value: '{masked.replace(MASK, '*')}'"
        )
    return line
