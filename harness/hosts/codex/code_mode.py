"""What a code-mode script is about to do. A call that the person stops leaves no item, so only the script names it."""

from __future__ import annotations

import re

from harness.base import jsonl

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)"""


def commands(script: str) -> list[str]:
    return list(map(_text, re.findall(rf"""\bcmd["']?\s*:\s*{_STRING}""", script, re.S))) if "cmd" in script else []


def patch(script: str) -> str:
    return script.replace("\\n", "\n") if "*** Begin Patch" in script else ""


def plan(script: str) -> list[tuple[str, str]]:
    pattern = rf"""step["']?\s*:\s*{_STRING}\s*,\s*["']?status["']?\s*:\s*["'`](\w+)"""
    return [(_text(text), status) for text, status in re.findall(pattern, script)] if "update_plan" in script else []


def _text(literal: str) -> str:
    decoded = jsonl.parse(f'{{"text":{literal}}}') if literal[0] == '"' else None
    return (
        str(decoded["text"]) if decoded else literal[1:-1].replace(f"\\{literal[0]}", literal[0]).replace("\\n", "\n")
    )
