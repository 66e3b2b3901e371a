"""A line's pipelines and how they are joined: all that is needed later to tell whose exit code and output came back."""

from harness.base.shapes import Check, Link
from harness.base.text import printable
from harness.shell.check_kinds import kind_of
from harness.shell.course import sure_to_have_passed
from harness.shell.syntax import Command

_MOST_WORDS = 40
_MOST_LINKS = 60


def checks_and_chain(commands: list[Command]) -> tuple[list[Check], list[Link]]:
    """Return the checks among the commands, without verdicts, and the chain that they stand in."""
    checks: list[Check] = []
    chain: list[Link] = []
    settings = ""  # what `set` has been given so far
    sure = sure_to_have_passed(commands, None)
    for at, command in enumerate(commands):
        if chain and chain[-1]["then"] == "|":
            chain[-1]["filters"].append(_kept(command.words))
            chain[-1]["masked"] = "pipefail" not in settings
        elif command.words or not chain or chain[-1]["then"]:  # else it is the `sh -c` round the links before it
            if len(chain) == _MOST_LINKS:
                break
            chain.append(_link(command, checks, decisive=at in sure))
        if command.program == "set":
            settings += " " + " ".join(command.words[1:])
        chain[-1]["diverted"] |= command.diverted or any(words[0].endswith("timeout") for words in command.wrapped)
        chain[-1]["then"] = _joint(command.then, stops_at_errors=" -e" in settings)
    return checks, chain if checks else []


def _link(command: Command, checks: list[Check], *, decisive: bool) -> Link:
    """Return the link that starts with this command, and add it to the checks if it is one."""
    is_check = kind_of(command.words) is not None
    if is_check:
        checks.append({"words": _kept(command.words), "folder": command.folder, "passed": None})
    return {
        "program": command.program,
        "check": len(checks) - 1 if is_check else None,
        "says": _echoed(command),
        "filters": [],
        "masked": False,
        "decisive": decisive,
        "diverted": False,
        "then": "",
    }


def _joint(separator: str, *, stops_at_errors: bool) -> str:
    if separator not in (";", "\n", ")"):
        return separator
    return "&&" if stops_at_errors else ";"


def _echoed(command: Command) -> str:
    if command.program != "echo" or command.diverted or command.piped:
        return ""
    text = " ".join(word for word in command.words[1:] if word not in ("-e", "-n"))
    return text.replace("\\n", "\n").strip().partition("\n")[0][:200]


def _kept(words: list[str]) -> list[str]:
    return [printable(word)[:200] for word in words[:_MOST_WORDS]]
