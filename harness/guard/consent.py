"""Commands that weaken a guard, or commit, need the user's yes however the agent spells them."""

from __future__ import annotations

from harness import hosts
from harness.project.messages import say
from harness.shell import argv
from harness.shell.syntax import Parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.hosts.events import Event, Reply
    from harness.session.folder import Session
    from harness.shell.syntax import Command

# `init` is among them because it approves the project's scripts.
ASK_FIRST = ("rule remove", "pause", "learn approve", "learn --unlearn", "init", "uninstall")
NO_PROMPT = ("recall", "remember", "handoff", "scratchpad", "log", "status")


def require(session: Session, event: Event, commands: list[Command], reply: Reply) -> None:
    """Put such a command to the user. Where a hook cannot ask, refuse it unless the host itself will."""
    for command in commands:
        name = _guarded_name(command)
        if not name:
            continue
        if hosts.facts(event.host).CAN_ASK:
            reply.ask = say("guard.ask", command=name)
        elif not _meets_host_rule(event.command, name):
            reply.deny = say("guard.ask-plainly", command=name, harness=session.command)


def _guarded_name(command: Command) -> str:
    """Return the entry of `ASK_FIRST` that the command is a call of, if any."""
    words = [word.partition("=")[0] for word in argv.behind_runner(command.words)]
    if "--help" in words:
        return ""
    for name in ASK_FIRST:
        subcommand, *rest = name.split()
        if words[:2] == ["harness", subcommand] and all(word in words[2:] for word in rest):
            return name
    return ""


def _meets_host_rule(line: str, name: str) -> bool:
    """Return whether the host's own rule asks first. It matches only a lone command that starts with these words."""
    commands = Parser(line).commands
    if len(commands) != 1 or any(mark in line for mark in "$`\\"):
        return False
    command = commands[0]
    if command.writes or command.stdin:
        return False
    if command.program != "harness" or command.words[0].startswith("~"):
        return False
    wanted = name.split()
    return command.words[1 : len(wanted) + 1] == wanted
