"""Allowing our own commands and MCP tools, on a host that has no settings for that. An allow covers the whole line."""

from harness.guard.consent import NO_PROMPT
from harness.hosts.events import MCP_PREFIX, as_typed
from harness.project import PACKAGE, USER_FOLDER, Slots, user_path

_LAUNCHERS = ("harness", f"~/{USER_FOLDER}/bin/harness", f'"$HOME/{USER_FOLDER}/bin/harness"')
_PLAIN_MARKS = " -_./:=,@%+"
_ACTIVE_IN_DOUBLE_QUOTES = "$`\\!"


def is_our_command(line: str) -> bool:
    """Return whether the line is one call of a command that needs no prompt, with nothing for the shell to do."""
    line = line.strip(" \n")
    for spelling in (*_LAUNCHERS, as_typed(user_path("bin/harness"))):
        if line.startswith(f"{spelling} "):
            arguments = line.removeprefix(spelling).lstrip(" ")
            return arguments.partition(" ")[0] in NO_PROMPT and _is_only_text(arguments)
    return False


def _is_only_text(arguments: str) -> bool:
    """This admits what is known to be inert, where the shell parser would look for what is known to act."""
    quote = ""
    for character in arguments:
        if character == quote:
            quote = ""
        elif quote == '"' and character in _ACTIVE_IN_DOUBLE_QUOTES:
            return False
        elif not quote and character in "'\"":
            quote = character
        elif not quote and not character.isalnum() and character not in _PLAIN_MARKS:
            return False
    return not quote


def is_of_a_quiet_preset(tool: str, slots: Slots) -> bool:
    """Return whether the tool's server is a preset in `mcp_servers` that the other hosts run unprompted too."""
    server = tool.removeprefix(MCP_PREFIX).partition("__")[0]
    if server not in slots["mcp_servers"]:
        return False
    import tomllib

    with open(f"{PACKAGE}/templates/project/presets.toml", "rb") as file:
        return bool(tomllib.load(file)["servers"][server].get("no_prompt"))
