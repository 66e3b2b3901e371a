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
        for earlier, command in pairwise(self.commands):
            command.feeder = earlier if earlier.piped else None

    def _read(self, line: str, folder: str, depth: int) -> list[Command]:
        found: list[Command] = []
        places: dict[tuple[int, ...], _Place] = {(): _Place(folder, folder, _Place(folder, folder, None))}
        parser = Parser(line)
        self.is_whole &= not parser.too_deep
        for command in parser.commands:
            scope = command.scope
            while scope not in places:  # a subshell is in the place of the shell around it, until it moves
                scope = scope[:-1]
            command.folder = places[scope].folder
            self.is_whole &= _unwrap(command)
            if command.program in ("cd", "pushd", "popd"):
                moved = places[scope].after(command)
                fits = len(moved.folder) <= _LONGEST_FOLDER
                places[command.scope] = moved if fits else places[scope]
                self.is_whole &= fits
            if script := _script(command):
                found += self._open(script, command, depth)
            command.meant = argv.behind_runner(command.words)
            if command.words or command.writes or command.wrapped:
                found.append(command)
        return found

    def _open(self, script: str, command: Command, depth: int) -> list[Command]:
        """Return the commands of the script that this command runs, and make it their wrapper."""
        cost = len(script) if "$(" in script or "`" in script else 0  # without a substitution it cannot multiply
        if depth >= _DEEPEST or cost > self._spare_characters:
            self.is_whole = False
            return []
        self._spare_characters -= cost
        self.is_whole &= len(command.variables) <= _MOST_INHERITED
        inherited = dict(islice(command.variables.items(), _MOST_INHERITED))
        inner_commands = self._read(script, command.folder, depth + 1)
        for inner in inner_commands:
            inner.variables = inherited | inner.variables
            inner.substituted |= command.substituted
        command.wrapped.append(command.words)
        command.words = []
        return inner_commands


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


def _script(command: Command) -> str:
    if command.program == "eval":
        return " ".join(command.words[1:])
    started = [command.words, *passed_on(command.words, apart_too=False)]
    words = next((words for words in started if words and program_name(words[0]) in SHELLS), None)
    if not words:
        return ""
    at = 1
    while at < len(words) and words[at].startswith(("-", "+")):
        takes_value = words[at][1:2] != "-" and words[at].endswith(("o", "O"))  # as in `-eo pipefail`
        at += 2 if takes_value else 1
    if at >= len(words):
        return command.stdin
    return words[at] if "-c" in flags(words[:at]) else ""


def _unwrap(command: Command) -> bool:
    """Take variables, keywords and wrappers off the front of the command. Return whether each wrapper is kept whole."""
    words = command.words
    is_whole = True
    at = 0
    while at < len(words):
        name, equals, value = words[at].partition("=")
        end = len(words) if len(command.wrapped) < _WHOLE_LAYERS else at + _LAYER_WORDS
        is_split_string = words[at : at + 2] == ["env", "-S"]
        after = at + 1
        if equals and name.isidentifier():
            command.variables[name] = value
        elif not is_split_string:
            after = _after_wrapper(words, at)
            if after == at:
                break
            is_whole &= end >= len(words)
        command.wrapped.append(words[at:end])
        if is_split_string:
            words[after] = "eval"
        at = after
    command.words = words[at:]
    return is_whole


def _after_wrapper(words: list[str], at: int) -> int:
    """Return the index after the keyword or wrapper that stands at `at`, or `at` if none does."""
    word = words[at]
    if word in _KEYWORDS:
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


def without_contents(line: str) -> str:
    """Return the line without what a heredoc or an `echo >` writes: a file's contents stay out of our records."""
    if "<<" in line:
        if bodies := Parser(line).bodies:
            around = pairwise([(0, 0), *bodies, (len(line), len(line))])
            line = "… ".join(line[end:start] for (_, end), (start, _) in around)
        elif (line_end := line.find("\n", line.index("<<"))) >= 0:  # it may stand inside `sh -c '...'`
            line = f"{line[:line_end]} …"
    return _without_echoed_words(line) if "echo" in line or "printf" in line else line


def _without_echoed_words(line: str) -> str:
    """Put an ellipsis for each word that goes to a file, but for options such as `-n`. After many, drop the rest."""
    has_tee = "tee " in line
    echoed = []
    for command in commands_of(line, ""):
        if command.program in ("echo", "printf") and (command.writes or (command.piped and has_tee)):
            echoed += [(command.program, word) for word in command.words[1:] if len(word) > 2]
    blanked = ""
    for program, word in echoed[:_MOST_BLANKED]:
        head, _, rest = line.partition(program)
        before, found, after = rest.partition(word)
        if found:
            blanked = f"{head}{program}{before}…"
            line = blanked + after
    return f"{blanked} …" if len(echoed) > _MOST_BLANKED else line


# The files that a command writes

_MOST_MATCHES = 500
_MOST_CHOICES = 10_000  # braces multiply
_IN_PLACE_OPTIONS = ("-i", "-I", "-pi", "-Ei", "-ri", "-ni", "-0pi", "--in-place")
_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def edited_files(command: Command) -> list[str]:
    """Return the paths that the command writes or deletes, as far as its words tell."""
    return [resolve(command.folder, path) for path in command.writes + _named(command, look=False) if path]


class Expansion:
    """The paths that commands are about to write, with brace lists opened and globs settled by the disk."""

    def __init__(self, commands: list[Command]) -> None:
        self.paths: list[str] = []
        self.unfinished: list[str] = []  # the lists and globs that stand for more paths than were taken
        for command in commands:
            for word in filter(None, command.writes + _named(command, look=True)):
                for choice in self._brace_choices(word, command.folder):
                    self.paths += self._glob_matches(resolve(command.folder, choice))

    def _brace_choices(self, word: str, folder: str) -> list[str]:
        if "{" not in word:
            return [word]
        from harness.base import globs

        most = max(_MOST_CHOICES - len(self.paths), 1)
        choices = globs.brace_choices(word, most + 1)
        if len(choices) > most:
            self.unfinished.append(resolve(folder, word))
        return choices[:most]

    def _glob_matches(self, path: str) -> list[str]:
        if "*" not in path and "?" not in path and ("[" not in path or os.path.lexists(path)):
            return [path]
        import glob

        matches = list(islice(glob.iglob(path), _MOST_MATCHES + 1))
        if len(matches) > _MOST_MATCHES:
            self.unfinished.append(path)
        return matches or [path]


def edits_in_place(command: Command) -> bool:
    program, *arguments = command.meant or [""]
    if program not in ("sed", "gsed", "perl"):
        return False
    options = (word for word in arguments if program != "perl" or not word.startswith("-I"))  # perl's names a folder
    return any(word.startswith(_IN_PLACE_OPTIONS) for word in options)


def read_files(command: Command) -> list[str]:
    """Return the files that the command shows, if it is a reader such as `cat`."""
    words = command.meant
    if not words or words[0] not in READERS:
        return []
    if words[0] in ("sed", "gsed"):
        return _sed_files(words) + command.reads
    valued_options = ("-n", "-c") if words[0] in ("head", "tail") else ()
    return operands(words, valued_options) + command.reads


def _sed_files(words: list[str]) -> list[str]:
    """Return the files that `sed` or `perl` works on. Unless an option gives the script, the first operand is it."""
    kept = [words[0], *(word for before, word in pairwise(words) if not _is_backup_ending(before, word))]
    return _sed_operands(kept) or _sed_operands(words)  # after GNU's `-i` may stand a file such as `.env`


def _sed_operands(words: list[str]) -> list[str]:
    found = [word for word in operands(words, ("-e", "-f", "-pe", "--expression")) if word]
    return found if flags(words) & {"-e", "-f", "--expression"} else found[1:]


def _is_backup_ending(option: str, word: str) -> bool:
    """A Mac's sed takes it as a word of its own, as in `-i .bak`."""
    is_ending = word in ("~", "bak", "orig") or (word.startswith((".", "_")) and "/" not in word)
    return is_ending and argv.is_short_options(option) and option.endswith(("i", "I"))


def _named(command: Command, *, look: bool) -> list[str]:
    words = command.meant or [""]
    if words[0] == "git":
        words = argv.split_git(words)[1] or [""]
        if words[0] == "checkout" and "--" in words:
            return words[words.index("--") + 1 :]
        if words[0] not in ("mv", "rm", "restore") or "--cached" in words or "--staged" in words:
            return []
    match words[0]:
        case "cp" | "mv" | "ln" | "install":
            return _copied(words, command.folder, look=look)
        case "rm" | "restore" | "tee" | "touch" | "truncate" | "unlink":
            return [path for path in operands(words, ("-s",)) if not path.startswith("/dev/")]
        case "find" if "-delete" in words:  # with a filter, the words do not tell which files go
            return [] if any(word.startswith(("-name", "-path")) for word in words) else words[1:2]
        case "curl" | "dd":
            named = (word for before, word in pairwise(words) if before in ("-o", "--output") or word.startswith("of="))
            paths = (word.removeprefix("of=") for word in named)
            return [path for path in paths if not path.startswith(("/dev/", "-"))]
        case "apply_patch":
            return patched_files(command.stdin or words[-1])
    return _sed_files(words) if edits_in_place(command) else []


def _copied(words: list[str], folder: str, *, look: bool) -> list[str]:
    """Return what a copy or a move makes and takes away. With `look`, the disk tells whether it goes into a folder."""
    named = operands(words, ("-m",))
    targets = [word.partition("=")[2] for word in words if word.startswith("--target-directory=")]
    targets += [word for option, word in pairwise(words) if argv.is_short_options(option) and option.endswith("t")]
    if len(named) + len(targets) < 2:
        return []
    target = targets[0] if targets else named[-1]
    sources = [path for path in named if path != target]
    made = [target]
    if targets or len(sources) > 1 or target.endswith(("/", ".")) or (look and os.path.isdir(resolve(folder, target))):
        made = [f"{target}/{os.path.basename(path.rstrip('/'))}" for path in sources]
    return made + sources if words[0] == "mv" else made


def patched_files(patch: str) -> list[str]:
    """Return the paths that a patch adds, changes, deletes or moves to."""
    headers = (line.strip() for line in patch.split("\n") if line.startswith(_HEADERS))
    return [line.partition(": ")[2] for line in headers]
