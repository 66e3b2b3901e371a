"""Reading a code-mode script, which is JavaScript, and what it prints."""

import json
import re

from harness.base import jsonl
from harness.base.shapes import Json

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_TOOL = r"\btools\.(\w+)\("
_STATED_EXIT = r"(?im)^\W*(?:process exited with code|exit(?:[ _]?code)?)\W{1,3}?(-?\d+)\W*$"
_STATED_PROCESS = r"(?im)^\W*(?:process running with )?session[ _]?id\W{1,3}(\d+)\W*$"
_PLAN_ITEM = rf"""step["']?\s*:\s*{_STRING}\s*,\s*["']?status["']?\s*:\s*["'`](\w+)"""


def commands(script: str) -> list[str]:
    """Return the command lines that the script spells out."""
    return [line for line, _, _ in command_options(script)]


def command_options(script: str) -> list[tuple[str, str, bool]]:
    """Return each of those lines with its folder, and with whether it asks to leave the sandbox."""
    found = []
    rest = script
    while value := _after_key(rest, "cmd"):
        line, rest = _leading_string(value)
        options = rest[: len(rest) - len(_after_key(rest, "cmd"))]  # up to the next command
        folder, _ = _leading_string(_after_key(options, "workdir"))
        if line:
            found.append((line, folder, "require_escalated" in options))
    return found


def polled_processes(script: str) -> list[str]:
    values = (_after_key(arguments, "session_id") for arguments in script.split("write_stdin(")[1:])
    return [value.partition(",")[0].partition("}")[0].strip("\"' \n") for value in values]


def _after_key(source: str, key: str) -> str:
    """Return what follows `key:`. This and `_leading_string` are by hand, since `re` is too slow for every turn."""
    while key in source:
        before, _, source = source.partition(key)
        colon = source.lstrip("\"' ")
        if colon.startswith(":") and not before[-1:].isalnum():
            return colon[1:].lstrip()
    return ""


def _leading_string(source: str) -> tuple[str, str]:
    """Return the value of the string that the source starts with, if it does, and the rest."""
    if not source.startswith(('"', "'", "`")):
        return "", source
    end = 1
    while end < len(source) and source[end] != source[0]:
        end += 2 if source[end] == "\\" else 1
    return _text(source[: end + 1]), source[end + 1 :]


def tools(script: str) -> list[str]:
    """Return the name of each tool that the script calls, once."""
    return list(dict.fromkeys(re.findall(_TOOL, re.sub(_STRING, "", script, flags=re.DOTALL))))


def results(printed: str) -> list[Json]:
    """Return the commands' results that a script printed as JSON, alone or in a list, from the start of a line."""
    found = []
    for start in re.finditer(r"(?m)^[\[{]", printed):
        try:
            value, _ = json.JSONDecoder().raw_decode(printed, start.start())
        except (ValueError, RecursionError):
            continue
        found += [item for item in (value if isinstance(value, list) else [value]) if _is_result(item)]
    return found


def _is_result(value: object) -> bool:
    return isinstance(value, dict) and "output" in value and ("exit_code" in value or "session_id" in value)


def stated_result(printed: str) -> Json:
    """Return the result of a lone command whose exit code or process id, if at all, is on the first or last line."""
    lines = printed.strip().split("\n")
    ends = f"{lines[0]}\n{lines[-1]}"
    exit_code = re.search(_STATED_EXIT, ends) or re.search(r'^{.*?"exit_code":(-?\d+)', lines[0])  # JSON that was cut
    process = re.search(_STATED_PROCESS, ends)
    return {"output": printed, "exit_code": exit_code and int(exit_code[1]), "session_id": process and process[1]}


def patch(script: str) -> str:
    """Return the script with real line breaks if it holds a patch, and nothing otherwise."""
    return script.replace("\\n", "\n") if "*** Begin Patch" in script else ""


def plan(script: str) -> list[tuple[str, str]]:
    """Return the text and status of each item of the plan that the script sets."""
    if "update_plan" not in script:
        return []
    return [(_text(literal), status) for literal, status in re.findall(_PLAN_ITEM, script)]


def _text(literal: str) -> str:
    """Return the value of a JavaScript string."""
    if as_json := jsonl.parse(f'{{"text":{literal}}}'):
        return str(as_json["text"])
    quote = literal[0]
    return literal[1:-1].replace(f"\\{quote}", quote).replace("\\n", "\n")
