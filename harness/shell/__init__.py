"""Splitting a shell line into its simple commands, with quotes, substitutions and heredocs.

Written by hand because it runs before every tool call, and must give an answer for lines that do not parse.
"""

from __future__ import annotations

from typing import NamedTuple

_WORD_END = frozenset(" \t\r\n;&|()<>")
_SPECIAL = _WORD_END | frozenset("'\"\\$`")
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", ">", "<")
_DEEPEST = 40


class Command:
    """One simple command: its words without their quotes, and its redirections."""

    def __init__(self, scope: tuple[int, ...]) -> None:
        self.words: list[str] = []
        self.wrapped: list[list[str]] = []  # its words before each wrapper or variable was taken off
        self.variables: dict[str, str] = {}
        self.writes: list[str] = []  # targets of `>` and `>>`
        self.reads: list[str] = []  # sources of `<`
        self.stdin = ""  # a heredoc or here-string
        self.piped = False  # its output goes to the next command
        self.diverted = False  # its output or its errors go to a file or to /dev/null
        self.merged = False  # its errors go where its output goes
        self.then = ""  # the separator that follows it, such as && or &
        self.substituted = False  # it stands in `$(...)` or backticks
        self.scope = scope  # the subshells that it stands in
        self.folder = ""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


class Parser:
    """Reads the text when it is made. The methods that start with `_read` move `at` past what they read."""

    def __init__(self, text: str, scope: tuple[int, ...] = ()) -> None:
        self.text = text
        self.at = 0
        self.commands: list[Command] = []
        self.bodies: list[tuple[int, int]] = []  # where the heredocs stand
        self.too_deep = False  # some of the text is nested beyond what is read
        self._heredocs: list[_Heredoc] = []  # those whose body starts on the next line
        self._scope = scope
        self._read_commands(nested=False)

    def _sees(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.at)

    def _find(self, needle: str) -> int:
        """Return where the needle next stands, or the end of the text."""
        found = self.text.find(needle, self.at)
        return len(self.text) if found < 0 else found

    def _read_commands(self, *, nested: bool) -> None:
        while self.at < len(self.text):
            command = self._read_command()
            separator = self._read_separator()
            command.piped = separator == "|"
            command.merged |= command.piped and self._sees("&")
            command.then = separator
            if command.words or command.writes:
                self.commands.append(command)
            elif self.commands and self.commands[-1].then == ")" and separator != "(":  # it follows a subshell
                self.commands[-1].then = separator
            if separator == "\n":
                self._read_heredocs()
            elif separator == "(":
                self._read_subshell()
            elif separator == ")" and nested:
                return

    def _read_command(self) -> Command:
        command = Command(self._scope)
        while self.at < len(self.text):
            character = self.text[self.at]
            if character in " \t\r":
                self.at += 1
            elif character == "\\" and self._sees("\\\n"):
                self.at += 2
            elif character == "#":
                self.at = self._find("\n")
            elif character in "<>&" and self._sees(("<", ">", "&>")):
                self._read_redirect(command)
            elif character in _WORD_END:
                break
            else:
                self._read_argument(command)
        return command

    def _read_argument(self, command: Command) -> None:
        word = self._read_word()
        is_descriptor = word.isdigit() and self._sees(("<", ">"))
        if not is_descriptor:
            command.words.append(word)

    def _read_separator(self) -> str:
        length = 2 if self._sees(("&&", "||")) else 1
        separator = self.text[self.at : self.at + length]
        self.at += len(separator)
        return separator

    def _read_subshell(self) -> None:
        outer = self._scope
        if len(outer) < _DEEPEST:
            self._scope = (*outer, self.at)
            self._read_commands(nested=True)
            self._scope = outer
        else:
            self.too_deep = True

    def _take_in(self, inner: Parser, commands: list[Command]) -> None:
        self.too_deep |= inner.too_deep
        self.commands += commands

    def _read_redirect(self, command: Command) -> None:
        operator = next(filter(self._sees, _REDIRECTS))
        if operator in (">", ">>", "&>", "&>>", ">|"):
            command.diverted = True
        self.at += len(operator)
        while self._sees((" ", "\t")):
            self.at += 1
        if self._sees("("):  # a process substitution
            self.at += 1
            self._read_subshell()
        elif operator in ("<<", "<<-"):
            self._read_delimiter(command)
        elif operator == "<<<":
            command.stdin = self._read_word()
        elif operator == "<":
            command.reads.append(self._read_word())
        else:
            target = self._read_word()
            command.merged |= (operator, target) == (">&", "1")
            if _is_file(operator, target):
                command.writes.append(target)

    def _read_delimiter(self, command: Command) -> None:
        start = self.at
        delimiter = self._read_word()
        if delimiter and not delimiter.isdigit():  # `1 << 2` is arithmetic
            is_unquoted = self.text[start : self.at] == delimiter
            self._heredocs.append(_Heredoc(command, delimiter, expands=is_unquoted))

    def _read_heredocs(self) -> None:
        for heredoc in self._heredocs:
            start = self.at
            end = self._read_body(heredoc.delimiter)
            body = self.text[start:end]
            heredoc.command.stdin = body
            self.bodies.append((start, end))
            if heredoc.expands and "$(" in body:
                self._take_in_substitutions(body, start)
        self._heredocs = []

    def _take_in_substitutions(self, body: str, start: int) -> None:
        """Add the commands that a heredoc runs, by reading it as one quoted word."""
        if len(self._scope) >= _DEEPEST:
            self.too_deep = True
            return
        inner = Parser('"' + body.replace('"', "'") + '"', (*self._scope, start))
        self._take_in(inner, inner.commands[:-1])

    def _read_body(self, delimiter: str) -> int:
        """Read a heredoc with its closing line, and return where its body ends."""
        while self.at < len(self.text):
            line_start = self.at
            line = self._read_up_to("\n")
            if line.lstrip("\t").rstrip("\r") == delimiter:
                return line_start
        return self.at

    def _read_up_to(self, closing: str) -> str:
        """Return the text before the closing character, and move past both."""
        start = self.at
        end = self._find(closing)
        self.at = end + 1
        return self.text[start:end]

    def _read_word(self) -> str:
        pieces = []
        while self.at < len(self.text) and self.text[self.at] not in _WORD_END:
            pieces.append(self._read_piece())
        return "".join(pieces)

    def _read_piece(self) -> str:
        character = self.text[self.at]
        if character not in _SPECIAL:
            return self._read_plain()
        if character == "\\":
            return self._read_escape()
        if self._sees("$'"):
            self.at += 2
            return self._read_quoted("'")
        if character in "$`":
            return self._read_expansion()
        self.at += 1
        return self._read_up_to("'") if character == "'" else self._read_quoted('"')

    def _read_plain(self) -> str:
        text = self.text
        start = end = self.at
        while end < len(text) and text[end] not in _SPECIAL:
            end += 1
        self.at = end
        return text[start:end]

    def _read_escape(self) -> str:
        escaped = self.text[self.at + 1 : self.at + 2]
        self.at += 2
        return "" if escaped == "\n" else escaped

    def _read_quoted(self, quote: str) -> str:
        """Read the inside of `"..."` or `$'...'`, and its closing quote."""
        escapes = ("\\" + quote, "\\\\", "\\$", "\\`", "\\\n")
        pieces = []
        while self.at < len(self.text) and (character := self.text[self.at]) != quote:
            if character == "\\" and self._sees(escapes):
                pieces.append(self._read_escape())
            elif character in "$`" and quote == '"':
                pieces.append(self._read_expansion())
            else:
                pieces.append(character)
                self.at += 1
        self.at += 1
        return "".join(pieces)

    def _read_expansion(self) -> str:
        """Return an expansion as it is written, except `$(cat <<EOF)`, which is how agents write commit messages."""
        start = self.at
        known = len(self.commands)
        if self._sees("$("):
            self.at += 2
            self._read_subshell()
        elif self._sees("`"):
            self.at += 1
            quoted = Parser(self._read_up_to("`"), (*self._scope, start))
            self._take_in(quoted, quoted.commands)
        else:
            self.at += 1
        inner = self.commands[known:]
        for command in inner:
            command.substituted = True
        if len(inner) == 1 and inner[0].words == ["cat"] and inner[0].stdin:
            return self.commands.pop().stdin.rstrip("\n")
        return self.text[start : self.at]


class _Heredoc(NamedTuple):
    command: Command
    delimiter: str
    expands: bool


def _is_file(operator: str, target: str) -> bool:
    """Tell whether a redirection's target is a file, and not a device or a descriptor, as in `>&2`."""
    if not target or target.startswith("/dev/"):
        return False
    return not (operator.endswith("&") and target in "0123456789-")
