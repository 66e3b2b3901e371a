"""The files that a shell command writes, as far as its words tell."""

import os
from itertools import islice, pairwise

from harness.shell import argv
from harness.shell.patches import patched_files
from harness.shell.syntax import Command

_MOST_MATCHES = 500
_MOST_CHOICES = 10_000  # braces multiply
_IN_PLACE_OPTIONS = ("-i", "-I", "-pi", "-Ei", "-ri", "-ni", "-0pi", "--in-place")


def edited_files(command: Command, *, look: bool = False) -> list[str]:
    """Return the paths that the command writes or deletes.

    With `look`, globs and folders are settled by the disk, which is of use only before the command runs.
    """
    if look:
        return Expansion([command]).paths
    return [argv.resolve(command.folder, path) for path in _named(command, look=False)]


class Expansion:
    """The paths that commands are about to write, with brace lists opened and globs settled by the disk."""

    def __init__(self, commands: list[Command]) -> None:
        self.paths: list[str] = []
        self.unfinished: list[str] = []  # the lists and globs that stand for more paths than were taken
        for command in commands:
            for word in _named(command, look=True):
                for choice in self._brace_choices(word, command.folder):
                    self.paths += self._glob_matches(argv.resolve(command.folder, choice))

    def _brace_choices(self, word: str, folder: str) -> list[str]:
        if "{" not in word:
            return [word]
        from harness.base import braces

        most = max(_MOST_CHOICES - len(self.paths), 1)
        choices = braces.choices(word, most + 1)
        if len(choices) > most:
            self.unfinished.append(argv.resolve(folder, word))
        return choices[:most]

    def _glob_matches(self, path: str) -> list[str]:
        if "*" not in path and "?" not in path and ("[" not in path or os.path.lexists(path)):
            return [path]
        import glob

        matches = list(islice(glob.iglob(path), _MOST_MATCHES + 1))
        if len(matches) > _MOST_MATCHES:
            self.unfinished.append(path)
        return matches or [path]


def _named(command: Command, *, look: bool) -> list[str]:
    return [path for path in (*command.writes, *_named_in_words(command, look=look)) if path]


def edits_in_place(command: Command) -> bool:
    program, *arguments = argv.behind_runner(command.words) or [""]
    if program not in ("sed", "gsed", "perl"):
        return False
    options = (word for word in arguments if program != "perl" or not word.startswith("-I"))  # perl's names a folder
    return any(word.startswith(_IN_PLACE_OPTIONS) for word in options)


def sed_files(words: list[str]) -> list[str]:
    """Return the files that `sed` or `perl` works on. Unless an option gives the script, the first operand is it."""
    kept = [words[0], *(word for before, word in pairwise(words) if not _is_backup_ending(before, word))]
    return _sed_operands(kept) or _sed_operands(words)  # after GNU's `-i` may stand a file such as `.env`


def _sed_operands(words: list[str]) -> list[str]:
    found = [word for word in argv.operands(words, ("-e", "-f", "-pe", "--expression")) if word]
    return found if argv.flags(words) & {"-e", "-f", "--expression"} else found[1:]


def _is_backup_ending(option: str, word: str) -> bool:
    """A Mac's sed takes it as a word of its own, as in `-i .bak`."""
    if not (argv.is_short_options(option) and option.endswith(("i", "I"))):
        return False
    return word in ("~", "bak", "orig") or (word.startswith((".", "_")) and "/" not in word)


def _named_in_words(command: Command, *, look: bool) -> list[str]:
    words = argv.behind_runner(command.words)
    program = words[0] if words else ""
    folder = command.folder if look else None
    if program == "git":
        return _changed_by_git(argv.split_git(words)[1], folder)
    if program in ("cp", "mv", "ln", "install"):
        return _copied(program, words, folder)
    if program == "find":
        return _deleted_by_find(words)
    if program in ("curl", "dd"):
        return _output_files(words)
    if program in ("rm", "restore", "tee", "touch", "truncate", "unlink"):
        return _file_operands(words)
    if program == "apply_patch":
        return patched_files(command.stdin or words[-1])
    return sed_files(words) if edits_in_place(command) else []


def _changed_by_git(words: list[str], folder: str | None) -> list[str]:
    subcommand = words[0] if words else ""
    if subcommand == "checkout" and "--" in words:
        return words[words.index("--") + 1 :]
    if "--cached" in words or "--staged" in words:
        return []
    if subcommand == "mv":
        return _copied("mv", words, folder)
    return _file_operands(words) if subcommand in ("rm", "restore") else []


def _deleted_by_find(words: list[str]) -> list[str]:
    """Return the folder that `find -delete` empties. With a filter, the words do not tell which files go."""
    is_filtered = any(word.startswith(("-name", "-path")) for word in words)
    return words[1:2] if "-delete" in words and not is_filtered else []


def _output_files(words: list[str]) -> list[str]:
    named = []
    for previous, word in pairwise(words):
        if previous in ("-o", "--output") or word.startswith("of="):
            named.append(word.removeprefix("of="))
    return [path for path in named if not path.startswith(("/dev/", "-"))]


def _file_operands(words: list[str]) -> list[str]:
    return [path for path in argv.operands(words, ("-s",)) if not path.startswith("/dev/")]


def _copied(program: str, words: list[str], folder: str | None) -> list[str]:
    """Return what a copy or a move makes and takes away. `folder` is where to look on the disk, if at all."""
    named = argv.operands(words, ("-m",))
    target_options = _target_options(words)
    if len(named) + len(target_options) < 2:
        return []
    target = target_options[0] if target_options else named[-1]
    sources = [path for path in named if path != target]
    if target_options or len(sources) > 1 or _is_folder(target, folder):
        made = _moved_into(target, sources)
    else:
        made = [target]
    return made + sources if program == "mv" else made


def _target_options(words: list[str]) -> list[str]:
    long = [word.partition("=")[2] for word in words if word.startswith("--target-directory=")]
    short = [word for option, word in pairwise(words) if argv.is_short_options(option) and option.endswith("t")]
    return long + short


def _is_folder(path: str, folder: str | None) -> bool:
    if path.endswith(("/", ".")):
        return True
    return folder is not None and os.path.isdir(argv.resolve(folder, path))


def _moved_into(target: str, sources: list[str]) -> list[str]:
    return [f"{target}/{os.path.basename(path.rstrip('/'))}" for path in sources]
