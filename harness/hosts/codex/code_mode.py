"""What a code-mode script is about to do. A call that the person stops leaves no item, so only the script names it."""

from __future__ import annotations

import re

from harness.base import jsonl

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_COMMAND = rf"""\bcmd["']?\s*:\s*{_STRING}"""
_PLAN_ITEM = rf"""step["']?\s*:\s*{_STRING}\s*,\s*["']?status["']?\s*:\s*["'`](\w+)"""


def commands(script: str) -> list[str]:
    """Return the command lines that the script spells out."""
    if "cmd" not in script:  # saves compiling the pattern
        return []
    return [_text(literal) for literal in re.findall(_COMMAND, script, re.DOTALL)]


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
