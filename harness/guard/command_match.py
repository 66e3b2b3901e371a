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
    """Return those of the rules' texts that name one of the commands."""
    spelt = []
    for command in commands:
        if command.words:
            spelt += spellings(command.words)
        spelt += command.wrapped
    # Splitting 50 rules on every call would show in the benchmark.
    programs = {program_of(words) for words in spelt}
    likely = {text for program in programs for text in texts if program in text}
    return [text for text in likely if _names_any(text, spelt)]


def _names_any(text: str, commands: list[list[str]]) -> bool:
    wanted = words_of(text)
    return bool(wanted) and any(covers(wanted, words) for words in commands)


def spellings(words: list[str]) -> list[list[str]]:
    """Return the command, and the one behind its runner: `python -m pip install` is also `pip install`."""
    inner = argv.behind_runner(words)
    if inner and len(inner) != len(words):
        return [words, inner]
    return [words]


def words_of(text: str) -> list[str]:
    """Return the words of the text's first command."""
    commands = Parser(text).commands
    return commands[0].words if commands else []


def covers(wanted: list[str], words: list[str]) -> bool:
    """Return whether `words` has the wanted program, its operands first and in order, and its flags anywhere."""
    program = program_of(words)
    if program != program_of(wanted):
        return False
    if "--help" in words and "--help" not in wanted:
        return False
    if not _usual_flags(program, wanted) <= _usual_flags(program, words):
        return False
    return _has_leading_operands(program, words, argv.operands(wanted))


def _usual_flags(program: str, words: list[str]) -> set[str]:
    return {usual(program, flag) for flag in argv.flags(words)}


def _has_leading_operands(program: str, words: list[str], operands: list[str]) -> bool:
    remaining = [usual(program, operand) for operand in operands]
    for previous, word in pairwise(words):
        if remaining and usual(program, word) == remaining[0]:
            del remaining[0]
        elif not word.startswith("-") and not _may_take_value(previous):
            break  # another operand, and not the value of an option
    return not remaining


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and word not in _SWITCHES


def usual(program: str, word: str) -> str:
    """Return the usual spelling of a subcommand or flag, such as `install` for npm's `i`."""
    return _SPELLINGS.get(program, {}).get(word, word)


def program_of(words: list[str]) -> str:
    """Return the program's name without its folder, and for pip and Python without its version."""
    name = words[0].rpartition("/")[2]
    if name.startswith(("pip", "python")):
        return name.rstrip("0123456789.")
    return name
