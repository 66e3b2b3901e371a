"""Reading the words of one command: its operands, flags and paths."""

from __future__ import annotations

import os

_GIT_VALUE_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_PROJECT_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "pnpm", "bundle")


def resolve(folder: str, path: str) -> str:
    for home in ("~", "$HOME", "${HOME}"):
        if path == home or path.startswith(home + "/"):
            path = os.path.expanduser("~") + path[len(home) :]
    for here in ("$PWD/", "${PWD}/", "$(pwd)/"):
        path = path.removeprefix(here)
    return os.path.normpath(os.path.join(folder, path))


def operands(words: list[str], value_options: tuple[str, ...] = ()) -> list[str]:
    """The words after the first that are neither options nor the values of `value_options`."""
    found: list[str] = []
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            found += rest
        elif word in value_options:
            next(rest, None)
        elif not word.startswith("-"):
            found.append(word)
    return found


def flags(words: list[str]) -> set[str]:
    """Long options without their values, and short ones singly: `-rf` is `-r` and `-f`."""
    found = set()
    for word in words[1 : words.index("--") if "--" in words else None]:
        if word.startswith("--"):
            found.add(word.partition("=")[0])
        elif word.startswith("-"):
            found |= {f"-{letter}" for letter in word[1:]} if word[1:].isalpha() else {word}
    return found


def split_git(words: list[str]) -> tuple[list[str], list[str]]:
    """Git's own options, and the subcommand with its arguments."""
    at = after_options(words, _GIT_VALUE_OPTIONS)
    return words[1:at], words[at:]


def behind_runner(words: list[str]) -> list[str]:
    """The tool that `uv run`, `npx`, `python -m` and the like start, its program without a folder."""
    while words:
        program = words[0].rpartition("/")[2]
        if program == "uv" and words[1:2] == ["pip"]:
            return words[1:]
        if len(words) > 2 and (
            (program in _PROJECT_RUNNERS and words[1] in ("run", "exec"))
            or (program.startswith("python") and words[1] == "-m")
        ):
            words = words[1:]
        elif program not in ("npx", "uvx", "bunx") or len(words) < 2:
            return [program, *words[1:]]
        words = words[after_options(words, ("--with", "--from", "--extra", "--group", "--python", "-p")) :]
    return words


def after_options(words: list[str], value_options: tuple[str, ...]) -> int:
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in value_options else 1
    return at
