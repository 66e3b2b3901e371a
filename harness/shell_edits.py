"""The files that a shell command writes, as far as its words tell."""

from __future__ import annotations

import os
from itertools import pairwise

from harness import shell
from harness.patches import patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.shell_syntax import Command


def edited_files(command: Command) -> list[str]:
    return [shell.resolve(command.folder, path) for path in (*command.writes, *_named(command)) if path]


def edits_in_place(command: Command) -> bool:
    if command.program not in ("sed", "perl"):
        return False
    return any(word.startswith(("-i", "-pi", "-Ei", "-ri", "-ni", "-0pi", "--in-place")) for word in command.words)


def sed_files(words: list[str]) -> list[str]:
    found = [word for word in shell.operands(words, ("-e", "-f", "-pe", "--expression")) if word]
    return found if shell.flags(words) & {"-e", "-f", "--expression"} else found[1:]


def _named(command: Command) -> list[str]:
    program, words = command.program, command.words
    if program == "git":
        words = shell.split_git(words)[1]
        if words[:1] == ["checkout"] and "--" in words:
            return words[words.index("--") + 1 :]
        in_tree = words[:1] in (["rm"], ["mv"], ["restore"]) and not {"--cached", "--staged"} & set(words)
        program = words[0] if in_tree else ""
    if program in ("cp", "mv", "ln", "install", "rsync") and len(named := shell.operands(words, ("-m",))) > 1:
        target = named.pop(0 if "-t" in words else -1)
        # Whether the target is a folder is not always to be seen.
        inside = [f"{target}/{os.path.basename(path.rstrip('/'))}" for path in named]
        is_folder = (
            len(named) > 1
            or "-t" in words
            or target.endswith(("/", "."))
            or ("." in named[0][1:] and "." not in os.path.basename(target))
        )
        return (inside if is_folder else [target]) + named * (program == "mv")
    if program in ("curl", "dd"):
        pairs = pairwise(words)
        named = [
            word.removeprefix("of=") for option, word in pairs if option in ("-o", "--output") or word[:3] == "of="
        ]
        return [path for path in named if not path.startswith(("/dev/", "-"))]
    if program in ("rm", "restore", "tee", "touch", "truncate", "unlink"):
        return [path for path in shell.operands(words, ("-s",)) if not path.startswith("/dev/")]
    if program == "apply_patch":
        return patched_files(command.stdin or words[-1])
    return sed_files(words) if edits_in_place(command) else []
