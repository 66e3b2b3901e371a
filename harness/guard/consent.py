"""Commands that weaken a guard, commit, erase or instruct for good need the user's yes, however they are spelt."""

import re

from harness import hosts
from harness.hosts.events import MCP_PREFIX, Event, Reply, as_typed
from harness.project import PACKAGE, USER_FOLDER, Slots, say, user_path
from harness.session import Session
from harness.shell import Command, Parser, argv

# `init` is among them because it approves the project's scripts.
ASK_FIRST = (
    "rule remove",
    "rule add --global",
    "pause",
    "learn approve",
    "learn --unlearn",
    "init",
    "uninstall",
    "forget --session",
    "forget --global",
    "remember --always",
    "remember --global",
    "notes edit",
    "notes share",
    "notes unshare",
)
_SPAN_PROJECTS = ("search --all", "sessions --all")
NO_PROMPT = (
    "recall",
    "remember",
    "handoff",
    "scratchpad",
    "log",
    "status",
    "search",
    "show",
    "notes",
    "sessions",
    "why",
)
_LAUNCHERS = ("harness", f"~/{USER_FOLDER}/bin/harness", f'"$HOME/{USER_FOLDER}/bin/harness"')
# This admits what is known to be inert, where the shell parser would look for what is known to act.
_ONLY_TEXT = r"""(?:[\w ./:=,@%+-]|'[^']*'|"[^"$`\\!]*")*"""


def require(session: Session, event: Event, commands: list[Command], reply: Reply) -> None:
    """Put such a command to the user. Where a hook cannot ask, refuse it unless the host itself will."""
    for command in commands:
        if _guarded_names(command, _SPAN_PROJECTS) and _hides_the_session(event.command):
            reply.deny = say("global.own-project-only")
        names = _guarded_names(command, ASK_FIRST)
        if not names:
            continue
        if hosts.facts(event.host).CAN_ASK:
            reply.ask = say("guard.ask", command=names[0])
        elif not any(_meets_host_rule(event.command, name) for name in names):
            reply.deny = say("guard.ask-plainly", command=names[0], harness=_command_of(session))


def _command_of(session: Session) -> str:
    try:
        return session.command
    except OSError:  # no refusal depends on the record
        return "harness"


def _hides_the_session(line: str) -> bool:
    """Return whether the line may drop the variable by which a command knows that an agent runs it."""
    return any(word in line for word in (*hosts.session_variables(), "env ", "unset ", "exec ", "sudo "))


def _guarded_names(command: Command, guarded: tuple[str, ...]) -> list[str]:
    """Return the entries of `guarded` that the command is a call of."""
    words = [word.partition("=")[0] for word in command.meant]
    if words[:1] != ["harness"]:
        return []
    arguments = words[argv.after_options(words, ()) :]
    return [name for name in guarded if _is_call_of(name.split(), arguments)]


def _is_call_of(name: list[str], arguments: list[str]) -> bool:
    if arguments[:1] != name[:1] or not all(word in arguments[1:] for word in name[1:]):
        return False
    if "--help" not in arguments:
        return True
    before_help = arguments[: arguments.index("--help")]
    may_be_a_value = before_help[-1].startswith("-") and before_help[-1] not in name
    return may_be_a_value or "--" in before_help


def _meets_host_rule(line: str, name: str) -> bool:
    """Return whether the host's own rule asks first. It matches only a lone command that starts with these words."""
    commands = Parser(line).commands
    if len(commands) != 1 or any(mark in line for mark in "$`\\"):
        return False
    command = commands[0]
    if command.writes or command.stdin or command.program != "harness" or command.words[0].startswith("~"):
        return False
    wanted = name.split()
    return command.words[1 : len(wanted) + 1] == wanted


# Allowing our own commands and MCP tools, on a host that has no settings for that


def needs_no_prompt(event: Event, slots: Slots) -> bool:
    """An MCP tool needs none if its server is a preset in `mcp_servers` that the other hosts run unprompted too."""
    if event.tool_kind != "mcp":
        return is_our_command(event.command)
    server = event.tool.removeprefix(MCP_PREFIX).partition("__")[0]
    if server not in slots["mcp_servers"]:
        return False
    import tomllib

    with open(f"{PACKAGE}/templates/project/presets.toml", "rb") as file:
        return bool(tomllib.load(file)["servers"][server].get("no_prompt"))


def is_our_command(line: str) -> bool:
    """Return whether the line is one call of a command that needs no prompt, and no more: an allow covers all of it."""
    line = line.strip(" \n")
    for spelling in (*_LAUNCHERS, as_typed(user_path("bin/harness"))):
        if line.startswith(f"{spelling} "):
            arguments = line.removeprefix(spelling).lstrip(" ")
            return arguments.partition(" ")[0] in NO_PROMPT and bool(re.fullmatch(_ONLY_TEXT, arguments))
    return False
