"""Splitting a shell line into its simple commands, with quotes, substitutions and heredocs.

Written by hand because it runs before every tool call, and must give an answer for lines that do not parse.
"""

from __future__ import annotations

_WORD_END = frozenset(" \t\r\n;&|()<>")
_SPECIAL = _WORD_END | frozenset("'\"\\$`")
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", ">", "<")
_DEEPEST = 40


class Command:
    def __init__(self, scope: tuple[int, ...]) -> None:
        self.words: list[str] = []
        self.wrapped: list[list[str]] = []  # its words before each wrapper or variable was taken off
        self.variables: dict[str, str] = {}
        self.writes: list[str] = []  # targets of `>` and `>>`
        self.reads: list[str] = []  # sources of `<`
        self.stdin = ""  # a heredoc or here-string
        self.piped = False  # its output goes to the next command
        self.scope = scope  # the subshells that it stands in
        self.folder = ""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


class Parser:
    def __init__(self, text: str, scope: tuple[int, ...] = ()) -> None:
        self.text, self.at = text, 0
        self.commands: list[Command] = []
        self.bodies: list[tuple[int, int]] = []  # where the heredocs stand
        self._heredocs: list[tuple[Command, str, bool]] = []
        self._scope = scope
        self._list(nested=False)

    def _list(self, *, nested: bool) -> None:
        command = Command(self._scope)
        while self.at < len(self.text):
            character = self.text[self.at]
            if character in " \t\r" or self.text.startswith("\\\n", self.at):
                self.at += 2 if character == "\\" else 1
            elif character == "#":
                self.at = self._find("\n")
            elif character in "<>" or self.text.startswith("&>", self.at):
                self._redirect(command)
            elif character in _WORD_END:
                self.at += 1
                doubled = character in "|&" and self.text.startswith(character, self.at)
                self.at += doubled
                command.piped = character == "|" and not doubled
                command = self._finish(command)
                if character == "\n":
                    self._read_heredocs()
                elif character == "(":
                    self._subshell()
                elif character == ")" and nested:
                    return
            else:
                word = self._word()
                if not (word.isdigit() and self.text.startswith(("<", ">"), self.at)):
                    command.words.append(word)
        self._finish(command)

    def _finish(self, command: Command) -> Command:
        if command.words or command.writes:
            self.commands.append(command)
        return Command(self._scope)

    def _find(self, needle: str) -> int:
        found = self.text.find(needle, self.at)
        return len(self.text) if found < 0 else found

    def _subshell(self) -> None:
        outer = self._scope
        if len(outer) < _DEEPEST:
            self._scope = (*outer, self.at)
            self._list(nested=True)
            self._scope = outer

    def _redirect(self, command: Command) -> None:
        operator = next(operator for operator in _REDIRECTS if self.text.startswith(operator, self.at))
        self.at += len(operator)
        while self.text.startswith((" ", "\t"), self.at):
            self.at += 1
        if self.text.startswith("(", self.at):  # a process substitution
            self.at += 1
            self._subshell()
            return
        start, target = self.at, self._word()
        if operator == "<<<":
            command.stdin = target
        elif operator.startswith("<<"):
            if target and not target.isdigit():  # `1 << 2` is arithmetic
                self._heredocs.append((command, target, self.text[start : self.at] == target))
        elif operator == "<":
            command.reads.append(target)
        elif target and not target.startswith("/dev/") and not (operator[-1] == "&" and target in "0123456789-"):
            command.writes.append(target)

    def _read_heredocs(self) -> None:
        waiting, self._heredocs = self._heredocs, []
        for command, delimiter, expands in waiting:
            start = end = self.at
            while self.at < len(self.text):
                line_end = self._find("\n")
                line, self.at = self.text[self.at : line_end].lstrip("\t").rstrip("\r"), line_end + 1
                if line == delimiter:
                    break
                end = self.at
            command.stdin = self.text[start:end]
            self.bodies.append((start, end))
            if expands and "$(" in command.stdin and len(self._scope) < _DEEPEST:
                quoted = command.stdin.replace('"', "'")
                self.commands += Parser(f'"{quoted}"', (*self._scope, start)).commands[:-1]

    def _word(self) -> str:
        text, pieces = self.text, []
        while self.at < len(text) and text[self.at] not in _WORD_END:
            start = self.at
            if text[start] == "'":
                self.at += 1
                self.at = self._find("'") + 1
                pieces.append(text[start + 1 : self.at - 1])
            elif text[start] == '"':
                pieces.append(self._quoted('"', start + 1))
            elif text.startswith("$'", start):
                pieces.append(self._quoted("'", start + 2))
            elif text[start] == "\\":
                self.at += 2
                pieces.append(text[start + 1 : self.at].replace("\n", ""))
            elif text[start] in "$`":
                pieces.append(self._expansion())
            else:
                while self.at < len(text) and text[self.at] not in _SPECIAL:
                    self.at += 1
                pieces.append(text[start : self.at])
        return "".join(pieces)

    def _quoted(self, quote: str, start: int) -> str:
        text, pieces, self.at = self.text, [], start
        while self.at < len(text) and text[self.at] != quote:
            if text[self.at] == "\\" and text[self.at + 1 : self.at + 2] in (quote, "\\", "$", "`", "\n"):
                pieces.append(text[self.at + 1].replace("\n", ""))
                self.at += 2
            elif text[self.at] in "$`" and quote == '"':
                pieces.append(self._expansion())
            else:
                pieces.append(text[self.at])
                self.at += 1
        self.at += 1
        return "".join(pieces)

    def _expansion(self) -> str:
        """An expansion stands for itself, except `$(cat <<EOF)`, which is how agents write commit messages."""
        start, known = self.at, len(self.commands)
        if self.text.startswith("$(", start):
            self.at += 2
            self._subshell()
        elif self.text[start] == "`":
            self.at += 1
            self.at = self._find("`") + 1
            self.commands += Parser(self.text[start + 1 : self.at - 1], (*self._scope, start)).commands
        else:
            self.at += 1
        inner = self.commands[known:]
        if len(inner) == 1 and inner[0].words == ["cat"] and inner[0].stdin:
            return self.commands.pop().stdin.rstrip("\n")
        return self.text[start : self.at]
