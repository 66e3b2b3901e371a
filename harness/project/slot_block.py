"""Reading and validating the fenced toml block of `constitution.md`."""

from __future__ import annotations

import difflib
import json
import re
import tomllib
from pathlib import Path

from harness.base import files
from harness.base.errors import HarnessError
from harness.project.slots import SCHEMA

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jsonschema import ValidationError

    from harness.base.shapes import Json

_BLOCK = re.compile(r"^ {0,3}(`{3,}|~{3,})[ \t]*toml[ \t]*\r?\n(?P<body>.*?)^ {0,3}\1[ \t]*\r?$", re.M | re.S | re.I)
_OPENING = re.compile(r"^ {0,3}(`{3,}|~{3,})[ \t]*toml\b", re.M | re.I)


def schema() -> Json:
    return files.read_json(SCHEMA)


def defaults() -> Json:
    return {name: slot["default"] for name, slot in schema()["properties"].items()}


def read_document(path: str) -> str:
    """A file that a person keeps, with its line ends and BOM. Empty if it is missing."""
    try:
        return Path(path).read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError(f"{path}:{line}: not UTF-8. Save the file as UTF-8.") from None


def locate(text: str) -> tuple[int, int] | None:
    """Where the slots stand. The prose may hold other toml examples."""
    shift = int(text.startswith("\ufeff"))
    blocks = list(_BLOCK.finditer(text[shift:]))
    if not blocks and (opening := _OPENING.search(text[shift:])):
        line = text.count("\n", 0, opening.end()) + 1
        raise HarnessError(f"constitution.md:{line}: the toml block is never closed. End it with a line of ```.")
    names = "|".join(schema()["properties"])
    ours = [block for block in blocks if re.search(rf"^\s*\[*\"?({names})\b", block["body"], re.M)]
    if len(ours) > 1:
        lines = " and ".join(str(text.count("\n", 0, block.start("body") + shift)) for block in ours)
        raise HarnessError(f"constitution.md: the toml blocks at lines {lines} each hold slots. Keep them in one.")
    # A block whose every name is misspelt has no tables, unlike an example from another tool's config.
    ours = ours or [block for block in blocks if not re.search(r"^\s*\[", block["body"], re.M)]
    if not ours and (stray := re.search(rf"(?:^|(?<=\r))[ \t]*({names})[ \t]*=", text, re.M)):
        line = len(text[: stray.end()].splitlines())
        raise HarnessError(
            f"constitution.md:{line}: {stray[1]} is outside a ```toml block (with LF or CRLF line ends)."
        )
    return (ours[0].start("body") + shift, ours[0].end("body") + shift) if ours else None


def parse(text: str) -> Json:
    start, end = locate(text) or (0, 0)
    try:
        # Padded, so that the parser's line numbers are the file's.
        return tomllib.loads("\n" * text.count("\n", 0, start) + text[start:end])
    except tomllib.TOMLDecodeError as error:
        raise HarnessError(f"constitution.md: the toml block does not parse: {error}.") from None


def read(path: str) -> Json:
    values = parse(read_document(path))
    validate(values)
    return values


def validate(values: Json, origin: str = "constitution.md") -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    if error := best_match(Draft202012Validator(schema()).iter_errors(values)):
        raise HarnessError(f"{origin}: {_explain(error)}")
    thresholds = values.get("budget_thresholds", [])
    if thresholds != sorted(thresholds):
        raise HarnessError(f"{origin}: slot budget_thresholds = {thresholds} must rise, like [50, 75, 95].")
    for ban in values.get("anti_flag_rules", []):
        try:
            re.compile(ban["pattern"])
        except re.error as cause:
            pattern = _shown(ban["pattern"])
            raise HarnessError(f"{origin}: anti_flag_rules: {pattern} is not a regular expression: {cause}.") from None


def _explain(error: ValidationError) -> str:
    slot = ".".join(map(str, error.absolute_path))
    rule = error.schema if isinstance(error.schema, dict) else {}
    if error.validator == "additionalProperties" and isinstance(error.instance, dict):
        name = next(key for key in error.instance if key not in rule["properties"])
        nearest = _nearest(name, list(rule["properties"]))
        return f"unknown slot {slot}{'.' * bool(slot)}{name} = {_shown(error.instance[name])}. Did you mean {nearest}?"
    example = schema()["properties"][error.absolute_path[0]]["examples"][0]
    wrong = f"slot {slot} = {_shown(error.instance)}"
    if error.validator == "enum":
        nearest = _nearest(str(error.instance), rule["enum"])
        return f"{wrong} is not one of {', '.join(rule['enum'])}. Did you mean {nearest}?" + f" Or: {example}" * (
            "{" in example
        )
    return f"{wrong} is wrong: {error.message}. For example: {example}"


def _nearest(name: str, valid: list[str]) -> str:
    return difflib.get_close_matches(name.lower(), valid, 1, 0)[0]


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
