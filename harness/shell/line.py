"""What a shell line really runs: the commands behind wrappers, `sh -c` and variable prefixes, each with its folder."""

from __future__ import annotations

from itertools import islice

from harness.shell.argv import SHELLS, WRAPPERS, after_options, flags, operands, passed_on, program_name, resolve
from harness.shell.syntax import Command, Parser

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

    def __init__(self, line: str, folder: str, depth: int = 0) -> None:
        self.is_whole = True
        # What may be read again as scripts. In `eval $(eval $(…))`, each level holds all those below it.
        self._spare_characters = _DEEPEST * len(line) + _SPARE_CHARACTERS
        self.commands = self._read(line, folder, depth)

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


def commands_of(line: str, folder: str, depth: int = 0) -> list[Command]:
    """Return the line's commands in the order in which they run."""
    return Reading(line, folder, depth).commands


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
