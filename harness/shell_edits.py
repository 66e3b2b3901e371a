"""The files that a shell command writes, as far as its words tell."""

from __future__ import annotations

from harness import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.shell_syntax import Command

_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def patched_files(patch: str) -> list[str]:
    lines = (line.strip() for line in patch.split("\n") if line.startswith(_PATCH_HEADERS))
    return [line.partition(": ")[2] for line in lines]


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
        program = words[0] if words[:1] in (["rm"], ["mv"]) and "--cached" not in words else ""
    if program in ("rm", "mv", "tee", "touch", "truncate", "unlink"):
        return [path for path in shell.operands(words, ("-s",)) if not path.startswith("/dev/")]
    if program in ("cp", "ln", "install", "rsync"):
        return words[words.index("-t") + 1 :][:1] if "-t" in words else shell.operands(words)[-1:]
    if program == "apply_patch":
        return patched_files(command.stdin or words[-1])
    return sed_files(words) if edits_in_place(command) else []
