"""The files that a shell command writes, as far as its words tell."""

from __future__ import annotations

import os
from itertools import pairwise

from harness.shell import argv
from harness.shell.patches import patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.shell.syntax import Command

_MOST_MATCHES = 500


def edited_files(command: Command, *, look: bool = False) -> list[str]:
    """With `look`, globs and folders are settled by the disk, which is of use only before the command runs."""
    named = _named(command, lambda path: look and os.path.isdir(argv.resolve(command.folder, path)))
    paths = [argv.resolve(command.folder, path) for path in (*command.writes, *named) if path]
    return [each for path in paths for each in _expanded(path)] if look else paths


def edits_in_place(command: Command) -> bool:
    if command.program not in ("sed", "perl"):
        return False
    return any(word.startswith(("-i", "-pi", "-Ei", "-ri", "-ni", "-0pi", "--in-place")) for word in command.words)


def sed_files(words: list[str]) -> list[str]:
    found = [word for word in argv.operands(words, ("-e", "-f", "-pe", "--expression")) if word]
    return found if argv.flags(words) & {"-e", "-f", "--expression"} else found[1:]


def _named(command: Command, is_folder: Callable[[str], bool]) -> list[str]:
    program, words = command.program, command.words
    if program == "git":
        words = argv.split_git(words)[1]
        if words[:1] == ["checkout"] and "--" in words:
            return words[words.index("--") + 1 :]
        in_tree = words[:1] in (["rm"], ["mv"], ["restore"]) and not {"--cached", "--staged"} & set(words)
        program = words[0] if in_tree else ""
    if program in ("cp", "mv", "ln", "install"):
        return _copied(program, words, is_folder)
    if program == "find" and "-delete" in words and not any(word.startswith(("-name", "-path")) for word in words):
        return words[1:2]
    if program in ("curl", "dd"):
        pairs = pairwise(words)
        named = [
            word.removeprefix("of=") for option, word in pairs if option in ("-o", "--output") or word[:3] == "of="
        ]
        return [path for path in named if not path.startswith(("/dev/", "-"))]
    if program in ("rm", "restore", "tee", "touch", "truncate", "unlink"):
        return [path for path in argv.operands(words, ("-s",)) if not path.startswith("/dev/")]
    if program == "apply_patch":
        return patched_files(command.stdin or words[-1])
    return sed_files(words) if edits_in_place(command) else []


def _copied(program: str, words: list[str], is_folder: Callable[[str], bool]) -> list[str]:
    named = argv.operands(words, ("-m",))
    told = [word.partition("=")[2] for word in words if word.startswith("--target-directory=")]
    told += [
        word for option, word in pairwise(words) if option[:1] == "-" and option[1:].isalpha() and option[-1] == "t"
    ]
    if len(named) + len(told) < 2:
        return []
    target = told[0] if told else named[-1]
    sources = [path for path in named if path != target]
    into = told or len(sources) > 1 or target.endswith(("/", ".")) or is_folder(target)
    made = [f"{target}/{os.path.basename(path.rstrip('/'))}" for path in sources] if into else [target]
    return made + sources * (program == "mv")


def _expanded(path: str) -> list[str]:
    head, brace, rest = path.partition("{")
    choices, closed, tail = rest.partition("}")
    if brace and closed and "," in choices and path.count("{") < 4:
        return [each for choice in choices.split(",") for each in _expanded(head + choice + tail)]
    if "*" not in path and "?" not in path:
        return [path]
    import glob

    return glob.glob(path)[:_MOST_MATCHES] or [path]
