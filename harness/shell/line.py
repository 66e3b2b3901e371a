"""What a shell line really runs, behind wrappers and `sh -c`, in which folders, and which files it writes."""

from __future__ import annotations

import os
from itertools import islice, pairwise

from harness.shell import Command, Parser, argv
from harness.shell.argv import SHELLS, WRAPPERS, after_options, flags, operands, passed_on, program_name, resolve

READERS = argv.words_in("cat head tail sed gsed less more nl bat")
_KEYWORDS = frozenset(("if", "then", "else", "elif", "fi", "while", "until", "do", "done", "!", "{", "}", "export"))
_DEEPEST = 8
# These bound the work on a line that no person would type, which otherwise grows faster than the line.
_SPARE_CHARACTERS = 4000
_WHOLE_LAYERS = 64
_LAYER_WORDS = 64
_MOST_INHERITED = 200  # variables
_LONGEST_FOLDER = 4096
_MOST_BLANKED = 300


class Reading:
    """A line's commands in the order in which they run, and whether a limit kept any from being read."""

    def __init__(self, line: str, folder: str) -> None:
        self.is_whole = True
        # What may be read again as scripts. In `eval $(eval $(…))`, each level holds all those below it.
        self._spare_characters = _DEEPEST * len(line) + _SPARE_CHARACTERS
        self.commands = self._read(line, folder, depth=0)

    def _read(self, line: str, folder: str, depth: int) -> list[Command]:
        found: list[Command] = []
        start = _Place(folder, folder, None)
        places: dict[tuple[int, ...], _Place] = {(): _Place(folder, folder, start)}
        parser = Parser(line)
        if parser.too_deep:
            self.is_whole = False
        for command in parser.commands:
            place = _place_in(command.scope, places)
            command.folder = place.folder
            if not _unwrap(command):
                self.is_whole = False
            if command.program in ("cd", "pushd", "popd"):
                places[command.scope] = self._moved(place, command)
            found += self._open_script(command, depth)
            if command.words or command.writes or command.wrapped:
                found.append(command)
        return found

    def _moved(self, place: _Place, command: Command) -> _Place:
        moved = place.after(command)
        if len(moved.folder) <= _LONGEST_FOLDER:
            return moved
        self.is_whole = False
        return place

    def _open_script(self, command: Command, depth: int) -> list[Command]:
        """Return the commands of the script that this command runs, and make it their wrapper."""
        script = _script(command)
        if not script:
            return []
        if depth >= _DEEPEST or not self._spend_on(script):
            self.is_whole = False
            return []
        if len(command.variables) > _MOST_INHERITED:
            self.is_whole = False
        inherited = dict(islice(command.variables.items(), _MOST_INHERITED))
        inner_commands = self._read(script, command.folder, depth + 1)
        for inner in inner_commands:
            inner.variables = inherited | inner.variables
            inner.substituted |= command.substituted
        command.wrapped.append(command.words)
        command.words = []
        return inner_commands

    def _spend_on(self, script: str) -> bool:
        """Tell whether the script may be read. One without a substitution cannot multiply, so it always may."""
        if "$(" not in script and "`" not in script:
            return True
        if len(script) > self._spare_characters:
            return False
        self._spare_characters -= len(script)
        return True


class _Place:
    """A shell's working folder, with those that `cd -` and `popd` lead back to."""

    def __init__(self, folder: str, previous: str, pushed: _Place | None) -> None:
        self.folder = folder
        self.previous = previous
        self.pushed = pushed

    def after(self, command: Command) -> _Place:
        """Return where a `cd`, `pushd` or `popd` leads from here."""
        if command.program == "popd":
            return _Place(self.pushed.folder, self.folder, self.pushed.pushed) if self.pushed else self
        if command.words[-1] in ("-", "~-", "$OLDPWD", "${OLDPWD}"):
            destination = self.previous
        else:
            destination = resolve(self.folder, (operands(command.words) or ["~"])[0])
        return _Place(destination, self.folder, self if command.program == "pushd" else self.pushed)


def commands_of(line: str, folder: str) -> list[Command]:
    """Return the line's commands in the order in which they run."""
    return Reading(line, folder).commands


def without_contents(line: str) -> str:
    """Return the line without what a heredoc or an `echo >` writes: a file's contents stay out of our records."""
    if "<<" in line:
        line = _without_heredocs(line)
    if "echo" in line or "printf" in line:
        line = _without_echoed_words(line)
    return line


def _place_in(scope: tuple[int, ...], places: dict[tuple[int, ...], _Place]) -> _Place:
    """Return a subshell's place, which is that of the shell around it until it changes its own."""
    while scope not in places:
        scope = scope[:-1]
    return places[scope]


def _script(command: Command) -> str:
    if command.program == "eval":
        return " ".join(command.words[1:])
    started = [command.words, *passed_on(command.words, apart_too=False)]
    words = next((words for words in started if words and program_name(words[0]) in SHELLS), None)
    if not words:
        return ""
    at = _after_shell_options(words)
    if at >= len(words):
        return command.stdin
    return words[at] if "-c" in flags(words[:at]) else ""


def _after_shell_options(words: list[str]) -> int:
    at = 1
    while at < len(words) and words[at].startswith(("-", "+")):
        takes_value = words[at][1:2] != "-" and words[at].endswith(("o", "O"))  # as in `-eo pipefail`
        at += 2 if takes_value else 1
    return at


def _unwrap(command: Command) -> bool:
    """Take variables, keywords and wrappers off the front of the command. Return whether each wrapper is kept whole."""
    words = command.words
    is_whole = True
    at = 0
    while at < len(words):
        is_split_string = words[at : at + 2] == ["env", "-S"]
        after = at + 1 if is_split_string else _after_layer(words, at)
        if after == at:
            break
        end = len(words) if len(command.wrapped) < _WHOLE_LAYERS else at + _LAYER_WORDS
        command.wrapped.append(words[at:end])
        if is_split_string:
            words[after] = "eval"
        elif _is_assignment(words[at]):
            name, _, value = words[at].partition("=")
            command.variables[name] = value
        elif end < len(words):
            is_whole = False
        at = after
    command.words = words[at:]
    return is_whole


def _after_layer(words: list[str], at: int) -> int:
    """Return the index after the variable, keyword or wrapper that stands at `at`, or `at` if none does."""
    word = words[at]
    if _is_assignment(word) or word in _KEYWORDS:
        return at + 1
    if word == "function":
        return at + 2
    program = program_name(word)
    if program not in WRAPPERS or at + 1 == len(words):
        return at
    if word == "command" and words[at + 1] in ("-v", "-V"):  # this only looks a program up
        return at
    after = after_options(words, WRAPPERS[program], at + 1)
    return after + 1 if program.endswith("timeout") else after  # past its duration


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return equals == "=" and name.isidentifier()


def _without_heredocs(line: str) -> str:
    bodies = Parser(line).bodies
    if not bodies:  # it may stand inside `sh -c '...'`
        line_end = line.find("\n", line.index("<<"))
        return line if line_end < 0 else f"{line[:line_end]} …"
    kept = []
    position = 0
    for start, end in bodies:
        kept.append(line[position:start])
        position = end
    kept.append(line[position:])
    return "… ".join(kept)


def _without_echoed_words(line: str) -> str:
    """Put an ellipsis for each word that goes to a file. After very many, drop the rest of the line."""
    blanked_to = 0
    for count, (program, word) in enumerate(_echoed_words(line)):
        if count == _MOST_BLANKED:
            return line[:blanked_to] + " …"
        head, _, rest = line.partition(program)
        before, found, after = rest.partition(word)
        if found:
            blanked = f"{head}{program}{before}…"
            blanked_to = len(blanked)
            line = blanked + after
    return line


def _echoed_words(line: str) -> list[tuple[str, str]]:
    """Return each word that `echo` or `printf` writes to a file, after its program. Options such as `-n` stay."""
    has_tee = "tee " in line
    echoed = []
    for command in commands_of(line, ""):
        reaches_a_file = command.writes or (command.piped and has_tee)
        if command.program in ("echo", "printf") and reaches_a_file:
            echoed += [(command.program, word) for word in command.words[1:] if len(word) > 2]
    return echoed


# The files that a command writes

_MOST_MATCHES = 500
_MOST_CHOICES = 10_000  # braces multiply
_IN_PLACE_OPTIONS = ("-i", "-I", "-pi", "-Ei", "-ri", "-ni", "-0pi", "--in-place")


def edited_files(command: Command) -> list[str]:
    """Return the paths that the command writes or deletes, as far as its words tell."""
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
        from harness.base import globs

        most = max(_MOST_CHOICES - len(self.paths), 1)
        choices = globs.brace_choices(word, most + 1)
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


def read_files(command: Command) -> list[str]:
    """Return the files that the command shows, if it is a reader such as `cat`."""
    words = argv.behind_runner(command.words)
    if not words or words[0] not in READERS:
        return []
    if words[0] in ("sed", "gsed"):
        return sed_files(words) + command.reads
    valued_options = ("-n", "-c") if words[0] in ("head", "tail") else ()
    return operands(words, valued_options) + command.reads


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


_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def patched_files(patch: str) -> list[str]:
    """Return the paths that a patch adds, changes, deletes or moves to."""
    headers = (line.strip() for line in patch.split("\n") if line.startswith(_HEADERS))
    return [line.partition(": ")[2] for line in headers]
