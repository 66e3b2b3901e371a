"""Whether a command is one that a rule names."""

from __future__ import annotations

from itertools import pairwise

from harness.shell import argv
from harness.shell.syntax import Command, Parser

_SWITCHES = ("-s", "--silent", "-q", "--quiet", "-v", "--verbose", "-y", "--yes", "-g", "--no-pager")
_SPELLINGS = {
    "npm": {"i": "install", "add": "install", "-g": "--global"},
    "pnpm": {"i": "install"},
    "git": {"-f": "--force"},
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
}


def named_by(texts: list[str], commands: list[Command]) -> list[str]:
    """Those of the rules' texts that name one of the commands."""
    spelt = [words for command in commands if command.words for words in spellings(command.words)]
    spelt += [words for command in commands for words in command.wrapped]
    # Splitting 50 rules on every call would show in the benchmark.
    likely = {text for program in set(map(program_of, spelt)) for text in texts if program in text}
    return [text for text in likely if (wanted := words_of(text)) and any(covers(wanted, words) for words in spelt)]


def spellings(words: list[str]) -> list[list[str]]:
    """`python -m pip install` is also `pip install`."""
    inner = argv.behind_runner(words)
    return [words, inner] if inner and len(inner) != len(words) else [words]


def words_of(text: str) -> list[str]:
    commands = Parser(text).commands
    return commands[0].words if commands else []


def covers(wanted: list[str], words: list[str]) -> bool:
    """The same program, the rule's operands first and in order, and its flags anywhere."""
    if program_of(wanted) != program_of(words) or ("--help" in words and "--help" not in wanted):
        return False
    program = program_of(words)
    if not {usual(program, flag) for flag in argv.flags(wanted)} <= {usual(program, f) for f in argv.flags(words)}:
        return False
    remaining = [usual(program, word) for word in argv.operands(wanted)]
    for previous, word in pairwise(words):
        if remaining and usual(program, word) == remaining[0]:
            del remaining[0]
        elif not word.startswith("-") and not _may_take_value(previous):
            break  # another operand, and not the value of an option
    return not remaining


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in _SWITCHES


def usual(program: str, word: str) -> str:
    return _SPELLINGS.get(program, {}).get(word, word)


def program_of(words: list[str]) -> str:
    name = words[0].rpartition("/")[2]
    return name.rstrip("0123456789.") if name.startswith(("pip", "python")) else name
