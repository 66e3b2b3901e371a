"""What a call of an MCP tool runs or writes, as far as the names of the tool and its arguments tell."""

import re
import shlex

from harness.base import Json
from harness.shell.argv import resolve, words_in

_READING = words_in("read get list search find view show stat grep glob fetch query describe")
_WRITING = words_in(
    "write edit create update delete remove rm move mv rename replace insert append patch put save copy cp apply "
    "mkdir touch modify overwrite push download"
)
_CONTENTS = words_in("content contents edits")
_PLACES = words_in("path paths file files filename filepath dir directory folder source destination dest target uri")
_ORIGINS = words_in("source src from")
_COMMAND_KEYS = ("command", "cmd", "command_line", "commandLine")
_FOLDER_KEYS = ("cwd", "workdir", "working_directory", "directory")
_DEEPEST = 3


def line_of(arguments: Json, cwd: str) -> tuple[str, str]:
    """Return the shell line that the call runs, or "" if it has none, and the folder that it runs in."""
    command = next((arguments[key] for key in _COMMAND_KEYS if arguments.get(key)), "")
    words = command if isinstance(command, list) else arguments.get("args")
    line = command if isinstance(command, str) else ""
    if command and isinstance(words, list):
        line += " " + shlex.join(map(str, words))
    folder = next((arguments[key] for key in _FOLDER_KEYS if isinstance(arguments.get(key), str)), ".")
    return line, resolve(cwd, folder)


def written(tool: str, arguments: Json, cwd: str) -> list[str]:
    """Return the paths that the call changes."""
    verbs = _parts_of(tool.rpartition("__")[2])
    if not _writes(verbs, arguments):
        return []
    only_read = _ORIGINS if {"copy", "cp"} & set(verbs) else frozenset()
    return [resolve(cwd, path.removeprefix("file://")) for path in _places(arguments, only_read, 0)]


def _writes(verbs: list[str], arguments: Json) -> bool:
    if arguments.get("dryRun") or arguments.get("dry_run"):
        return False
    action = arguments.get("command") or arguments.get("action")  # some servers have one tool for everything
    if isinstance(action, str) and action.isidentifier():
        verbs = _parts_of(action) + verbs
    first = next((verb for verb in verbs if verb in _READING or verb in _WRITING), "")
    if first in _READING:
        return "and" in verbs and not _WRITING.isdisjoint(verbs)  # as in `find_and_replace`
    return bool(first) or not _CONTENTS.isdisjoint(arguments)


def _places(arguments: Json, only_read: frozenset[str], depth: int) -> list[str]:
    found = []
    for key, value in arguments.items():
        words = _parts_of(key)
        names_a_place = bool(words) and words[-1] in _PLACES and only_read.isdisjoint(words)
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and depth < _DEEPEST:
                found += _places(item, only_read, depth + 1)
            elif names_a_place and isinstance(item, str) and item and item.isprintable():
                found.append(item)
    return found


def _parts_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
