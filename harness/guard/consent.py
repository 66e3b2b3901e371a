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
    for command in commands:
        words = [word.partition("=")[0] for word in argv.behind_runner(command.words)]
        asked = next((name for name in ASK_FIRST if _is_call_of(name.split(), words)), None)
        if not asked or "--help" in words:
            continue
        if hosts.facts(event.host).CAN_ASK:
            reply.ask = say("guard.ask", command=asked)
        elif not _meets_host_rule(event.command, asked.split()):
            reply.deny = say("guard.ask-plainly", command=asked, harness=session.command)


def _is_call_of(name: list[str], words: list[str]) -> bool:
    return words[:2] == ["harness", name[0]] and all(word in words[2:] for word in name[1:])


def _meets_host_rule(line: str, name: list[str]) -> bool:
    """The host's own rule asks first, but matches only a lone command that starts with these very words."""
    commands = Parser(line).commands
    if len(commands) != 1 or commands[0].writes or commands[0].stdin or any(mark in line for mark in "$`\\"):
        return False
    words = commands[0].words
    return commands[0].program == "harness" and words[0][0] != "~" and words[1 : len(name) + 1] == name
