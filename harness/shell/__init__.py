"""Splitting a shell line into its simple commands, with quotes, substitutions and heredocs.

Written by hand because it runs before every tool call, and must give an answer for lines that do not parse.
"""

import re

_BLANKS = re.compile(r"(?:[ \t\r]|\\\n|#.*)*")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]*""")
_QUOTED = re.compile(r"""(?s).[^'"\\$`]*""")
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", ">", "<")
_SEPARATORS = ("&&", "||", "\n", ";", "&", "|", "(", ")")
_DEEPEST = 40


class Command:
    """One simple command: its words without their quotes, and its redirections."""

    def __init__(self, scope: tuple[int, ...]) -> None:
        self.words: list[str] = []
        self.meant: list[str] = []  # its words behind any launcher, such as `uv run`
        self.wrapped: list[list[str]] = []  # its words before each wrapper or variable was taken off
        self.variables: dict[str, str] = {}
        self.writes: list[str] = []  # targets of `>` and `>>`
        self.reads: list[str] = []  # sources of `<`
        self.stdin = ""  # a heredoc or here-string
        self.feeder: Command | None = None  # the command that is piped into it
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
        self._heredocs: list[tuple[Command, str, bool]] = []  # those whose body starts on the next line
        self._scope = scope
        self._read_commands(nested=False)

    def _sees(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.at)

    def _read(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        read = found[0] if found else ""
        self.at += len(read)
        return read

    def _read_one_of(self, marks: tuple[str, ...]) -> str:
        if not self.text.startswith(marks, self.at):
            return ""
        mark = next(filter(self._sees, marks))
        self.at += len(mark)
        return mark

    def _read_up_to(self, closing: str) -> str:
        """Return the text before the closing character, and move past both."""
        start = self.at
        self.at = self.text.find(closing, start) + 1 or len(self.text) + 1
        return self.text[start : self.at - 1]

    def _read_commands(self, *, nested: bool) -> None:
        while self.at < len(self.text):
            command = self._read_command()
            separator = command.then = self._read_one_of(_SEPARATORS)
            command.piped = separator == "|"
            command.merged |= command.piped and self._sees("&")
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
        while True:
            self._read(_BLANKS)
            if self.text[self.at : self.at + 1] not in "\n;&|()<>":
                word = self._read_word()
                if not word.isdigit() or not self._sees(("<", ">")):  # else it is a descriptor
                    command.words.append(word)
            elif operator := self._read_one_of(_REDIRECTS):
                self._read_redirect(command, operator)
            else:  # a separator, or the end
                return command

    def _read_subshell(self) -> None:
        outer = self._scope
        if len(outer) < _DEEPEST:
            self._scope = (*outer, self.at)
            self._read_commands(nested=True)
            self._scope = outer
        else:
            self.too_deep = True

    def _commands_in(self, text: str, start: int) -> list[Command]:
        inner = Parser(text, (*self._scope, start))
        self.too_deep |= inner.too_deep
        return inner.commands

    def _read_redirect(self, command: Command, operator: str) -> None:
        command.diverted |= operator in (">", ">>", "&>", "&>>", ">|")
        while self._sees((" ", "\t")):
            self.at += 1
        if self._read_one_of(("(",)):  # a process substitution
            self._read_subshell()
            return
        start = self.at
        word = self._read_word()
        if operator in ("<<", "<<-"):
            if word and not word.isdigit():  # `1 << 2` is arithmetic
                self._heredocs.append((command, word, self.text[start : self.at] != word))
        elif operator == "<<<":
            command.stdin = word
        elif operator == "<":
            command.reads.append(word)
        elif operator.endswith("&") and word in "0123456789-":  # a descriptor, as in `>&2`
            command.merged |= (operator, word) == (">&", "1")
        elif word and not word.startswith("/dev/"):
            command.writes.append(word)

    def _read_heredocs(self) -> None:
        for command, delimiter, is_quoted in self._heredocs:
            start = end = self.at
            while self.at < len(self.text) and self._read_up_to("\n").lstrip("\t").rstrip("\r") != delimiter:
                end = self.at
            command.stdin = self.text[start:end]
            self.bodies.append((start, end))
            if is_quoted or "$(" not in command.stdin:
                continue
            if len(self._scope) < _DEEPEST:  # the commands that it runs are found by reading it as one quoted word
                self.commands += self._commands_in('"' + command.stdin.replace('"', "'") + '"', start)[:-1]
            else:
                self.too_deep = True
        self._heredocs = []

    def _read_word(self) -> str:
        pieces = [self._read(_PLAIN)]
        while mark := self._read_one_of(("\\", "'", '"', "$'", "$(", "$", "`")):
            pieces += (self._read_after(mark), self._read(_PLAIN))
        return "".join(pieces)

    def _read_after(self, mark: str) -> str:
        """Return what an escape, a quotation or an expansion adds to its word."""
        if mark == "\\":
            self.at += 1
            return self.text[self.at - 1 : self.at].replace("\n", "")
        if mark == "'":
            return self._read_up_to("'")
        return self._read_quoted(mark[-1]) if mark in ('"', "$'") else self._read_expansion(mark)

    def _read_quoted(self, quote: str) -> str:
        """Read the inside of `"..."` or `$'...'`, and its closing quote."""
        escapes = ("\\" + quote, "\\\\", "\\$", "\\`", "\\\n")
        pieces = []
        while self.at < len(self.text) and not self._sees(quote):
            if self._sees(escapes):
                pieces.append(self._read_after(self._read_one_of(("\\",))))
            elif quote == '"' and (mark := self._read_one_of(("$(", "`"))):
                pieces.append(self._read_expansion(mark))
            else:
                pieces.append(self._read(_QUOTED))
        self.at += 1
        return "".join(pieces)

    def _read_expansion(self, mark: str) -> str:
        """Return an expansion as it is written, except `$(cat <<EOF)`, which is how agents write commit messages."""
        start = self.at - len(mark)
        known = len(self.commands)
        if mark == "$(":
            self._read_subshell()
        elif mark == "`":
            self.commands += self._commands_in(self._read_up_to("`"), start)
        inner = self.commands[known:]
        for command in inner:
            command.substituted = True
        if len(inner) == 1 and inner[0].words == ["cat"] and inner[0].stdin:
            return self.commands.pop().stdin.rstrip("\n")
        return self.text[start : self.at]
