"""Reading the words of one command: its operands, flags and paths."""

import os

_GIT_VALUE_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_PROJECT_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "pnpm", "bundle")
_PACKAGE_RUNNERS = ("npx", "uvx", "bunx")
_RUNNER_VALUE_OPTIONS = ("--with", "--from", "--extra", "--group", "--python", "-p")


def resolve(folder: str, path: str) -> str:
    """Return the path as the shell finds it from the folder, with `~`, `$HOME` and `$PWD` filled in."""
    if _is_of_windows(path) or _is_of_windows(folder):
        import ntpath

        return ntpath.normpath(ntpath.join(folder, path))
    for home in ("~", "$HOME", "${HOME}"):
        if path == home or path.startswith(home + "/"):
            path = os.path.expanduser("~") + path[len(home) :]
    for here in ("$PWD/", "${PWD}/", "$(pwd)/"):
        path = path.removeprefix(here)
    return os.path.normpath(os.path.join(folder, path))


def _is_of_windows(path: str) -> bool:
    """Tell whether a path, as in an imported transcript, starts with a drive or a share."""
    return (path[:1].isalpha() and path[1:3] in (":\\", ":/")) or path.startswith("\\\\")


def operands(words: list[str], value_options: tuple[str, ...] = ()) -> list[str]:
    """Return the words after the first that are neither options nor the values of `value_options`."""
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
    """Return long options without their values, and short ones singly: `-rf` is `-r` and `-f`."""
    found = set()
    end = words.index("--") if "--" in words else len(words)
    for word in words[1:end]:
        if word.startswith("--"):
            found.add(word.partition("=")[0])
        elif is_short_options(word):
            found.update(f"-{letter}" for letter in word[1:])
        elif word.startswith("-"):
            found.add(word)
    return found


def is_short_options(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha()


def split_git(words: list[str]) -> tuple[list[str], list[str]]:
    """Return git's own options, and the subcommand with its arguments."""
    at = after_options(words, _GIT_VALUE_OPTIONS)
    return words[1:at], words[at:]


def program_name(word: str) -> str:
    return word.rpartition("/")[2]


def behind_runner(words: list[str]) -> list[str]:
    """Return the command that `uv run`, `npx`, `python -m` and the like start, its program without a folder."""
    at = 0
    while at < len(words):
        program = program_name(words[at])
        following = words[at + 1 : at + 3]
        if program == "uv" and following[:1] == ["pip"]:
            return words[at + 1 :]
        if len(following) == 2 and _starts_a_tool(program, following[0]):
            at = after_options(words, _RUNNER_VALUE_OPTIONS, at + 2)
        elif following and program in _PACKAGE_RUNNERS:
            at = after_options(words, _RUNNER_VALUE_OPTIONS, at + 1)
        else:
            return [program, *words[at + 1 :]]
    return []


def after_options(words: list[str], value_options: tuple[str, ...], start: int = 1) -> int:
    """Return the index of the first word from `start` on that is neither an option nor an option's value."""
    at = start
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in value_options else 1
    return at


def _starts_a_tool(program: str, argument: str) -> bool:
    if program.startswith("python"):
        return argument == "-m"
    return program in _PROJECT_RUNNERS and argument in ("run", "exec")
