"""What a shell line really runs: the commands behind wrappers, `sh -c` and variable prefixes, each with its folder."""

from __future__ import annotations

from harness.shell.argv import after_options, flags, operands, resolve
from harness.shell.syntax import Command, Parser

_KEYWORDS = frozenset(("if", "then", "else", "elif", "fi", "while", "until", "do", "done", "!", "{", "}"))
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh"))
# Each wrapper, with those of its options that take a value.
_WRAPPERS = {
    "env": ("-u", "-C", "--unset", "--chdir"),
    "sudo": ("-u", "-g", "-C", "-D", "--user"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a", "-s"),
    "nice": ("-n",),
    "exec": ("-a",),
    **dict.fromkeys(("command", "builtin", "time", "nohup", "stdbuf", "setsid"), ()),
}
_DEEPEST = 8


def commands_of(line: str, folder: str, depth: int = 0) -> list[Command]:
    """In the order in which they run."""
    found: list[Command] = []
    folders: dict[tuple[int, ...], str] = {(): folder}
    for command in Parser(line).commands:
        scope = command.scope
        command.folder = next(folders[scope[:size]] for size in range(len(scope), -1, -1) if scope[:size] in folders)
        _unwrap(command)
        if command.program == "popd":
            folders[scope] = folder
        elif command.program in ("cd", "pushd"):
            folders[scope] = resolve(command.folder, (operands(command.words) or ["~"])[0])
        if depth < _DEEPEST and (script := _script(command)):
            for inner in commands_of(script, command.folder, depth + 1):
                inner.variables = command.variables | inner.variables
                found.append(inner)
            command.words, command.wrapped = [], [*command.wrapped, command.words]
        if command.words or command.writes or command.wrapped:
            found.append(command)
    return found


def without_contents(line: str) -> str:
    """What a heredoc or an `echo >` writes is a file's contents, which stay out of our records."""
    if "<<" in line:
        bodies = Parser(line).bodies
        for start, end in reversed(bodies):
            line = f"{line[:start]}… {line[end:]}"
        if not bodies and (end := line.find("\n", line.index("<<"))) > 0:  # inside `sh -c '...'`
            line = f"{line[:end]} …"
    for command in commands_of(line, "") if "echo" in line or "printf" in line else ():
        if command.program in ("echo", "printf") and (command.writes or (command.piped and "tee " in line)):
            for word in command.words[1:]:
                head, program, rest = line.partition(command.program)
                line = head + program + rest.replace(word, "…", 1) if len(word) > 2 else line
    return line


def _unwrap(command: Command) -> None:
    while command.words:
        words, program = command.words, command.program
        name, equals, value = words[0].partition("=")
        before = words.copy()
        if equals and name.isidentifier():
            command.variables[name] = value
            del words[0]
        elif words[0] in _KEYWORDS or words[0] == "export":
            del words[0]
        elif words[0] == "function":
            del words[:2]
        elif words[:2] == ["env", "-S"]:
            words[:2] = ["eval"]
        elif program in _WRAPPERS and len(words) > 1 and words[:2] not in (["command", "-v"], ["command", "-V"]):
            del words[: after_options(words, _WRAPPERS[program]) + (program == "timeout")]
        else:
            return
        command.wrapped.append(before)


def _script(command: Command) -> str:
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program not in _SHELLS:
        return ""
    at = 1
    while at < len(command.words) and command.words[at][:1] in ("-", "+"):
        at += 2 if command.words[at][1:2] != "-" and command.words[at][-1] in "oO" else 1
    if at >= len(command.words):
        return command.stdin
    return command.words[at] if "-c" in flags(command.words[:at]) else ""
