"""Reading and validating the fenced toml block of `constitution.md`."""

import difflib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, cast

from harness.base import HarnessError, Json, files, jsonl, release
from harness.project import SLOT_SCHEMA, Slots

if TYPE_CHECKING:
    from jsonschema import ValidationError

_FENCE = r"(?:^|\A\ufeff) {0,3}(`{3,}|~{3,})[ \t]*toml"
_BLOCK = re.compile(_FENCE + r"[ \t]*\r?\n(?P<body>.*?)^ {0,3}\1[ \t]*\r?$", re.M | re.S | re.I)
_TABLE = re.compile(r"^\s*\[", re.M)
_OPENING = re.compile(_FENCE + r"\b", re.M | re.I)
_TYPO = 0.7  # how like a known name an unknown one must be to count as a slip


def schema() -> Json:
    return files.read_json(SLOT_SCHEMA)


def defaults() -> Slots:
    return with_defaults({})


def with_defaults(values: Json) -> Slots:
    """Return every slot: these values, which have been validated, and the defaults of the rest."""
    default_values = {name: slot["default"] for name, slot in schema()["properties"].items()}
    return cast(Slots, default_values | values)


def read_document(path: str) -> str:
    """Return a file that a person keeps, with its line ends and BOM. Empty if it is missing."""
    try:
        return Path(path).read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError(f"{path}:{line}: not UTF-8. Save the file as UTF-8.") from None


def locate(text: str) -> tuple[int, int] | None:
    """Return where the slots start and end in the text. The prose may hold other toml examples."""
    block = _block_of_slots(text)
    if block is None:
        _refuse_stray_slot(text)
        return None
    return block.span("body")


def parse(text: str) -> Json:
    """Return the values that a constitution's text sets, not yet validated."""
    start, end = locate(text) or (0, 0)
    padding = "\n" * text.count("\n", 0, start)  # so that the parser's line numbers are the file's
    try:
        return tomllib.loads(padding + text[start:end])
    except tomllib.TOMLDecodeError as error:
        if "\n<<<<<<< " in text:
            raise HarnessError("constitution.md has a merge conflict. Keep one side, and delete the markers.") from None
        raise HarnessError(f"constitution.md: the toml block does not parse: {error}.") from None


def read(path: str) -> Json:
    """Return the values that a constitution sets, validated and without defaults."""
    values, _ = known_values(read_document(path), os.path.dirname(path))
    validate(values)
    return values


def known_values(text: str, root: str) -> tuple[Json, list[str]]:
    """Return the values without those of a teammate's newer harness, and a warning for each of these."""
    known = schema()["properties"]
    is_newer = release.is_newer(rendered_by(root))
    kept = {}
    left_out = []
    for name, value in parse(text).items():
        if name not in known and (is_newer or not difflib.get_close_matches(name.lower(), known, cutoff=_TYPO)):
            left_out.append(f"the slot {name}")
        elif is_newer and (unknown := _unknown_choices(value, known[name])):
            left_out.append(f"{', '.join(map(str, unknown))} in the slot {name}")
            if isinstance(value, list) and (rest := [item for item in value if item not in unknown]):
                kept[name] = rest
        else:
            kept[name] = value
    ignored = f"which harness {release.VERSION} does not know. It may be a newer version's, and is ignored."
    return kept, [f"constitution.md has {what}, {ignored}" for what in left_out]


def validate(values: Json, origin: str = "constitution.md") -> None:
    """Raise for a value that is wrong, with a message that starts with `origin`."""
    # Here, since hooks load this module too, and validate only once the constitution has changed.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    if error := best_match(Draft202012Validator(schema()).iter_errors(values)):
        raise HarnessError(f"{origin}: {_explain(error)}")
    slots = with_defaults(values)
    thresholds = slots["budget_thresholds"]
    if thresholds != sorted(thresholds):
        raise HarnessError(f"{origin}: slot budget_thresholds = {thresholds} must rise, like [50, 75, 95].")
    for ban in slots["anti_flag_rules"]:
        try:
            re.compile(ban["pattern"])
        except re.error as cause:
            pattern = _shown(ban["pattern"])
            raise HarnessError(f"{origin}: anti_flag_rules: {pattern} is not a regular expression: {cause}.") from None


def _block_of_slots(text: str) -> re.Match[str] | None:
    blocks = list(_BLOCK.finditer(text))
    if not blocks and (opening := _OPENING.search(text)):
        line = _line_number(text, opening.start())
        raise HarnessError(f"constitution.md:{line}: the toml block is never closed. End it with a line of ```.")
    sets_a_slot = re.compile(rf"^\s*\[*\"?({_any_slot_name()})\b", re.M)
    ours = [block for block in blocks if sets_a_slot.search(block["body"])]
    if len(ours) > 1:
        lines = " and ".join(str(_line_number(text, block.start())) for block in ours)
        raise HarnessError(f"constitution.md: the toml blocks at lines {lines} each hold slots. Keep them in one.")
    if ours:
        return ours[0]
    # A block whose every name is misspelt has no tables, unlike an example from another tool's config.
    return next((block for block in blocks if not _TABLE.search(block["body"])), None)


def _refuse_stray_slot(text: str) -> None:
    if stray := re.search(rf"(?:^|(?<=\r))[ \t]*({_any_slot_name()})[ \t]*=", text, re.M):
        line = len(text[: stray.end()].splitlines())  # a lone carriage return ends a line too
        raise HarnessError(
            f"constitution.md:{line}: {stray[1]} is outside a ```toml block (with LF or CRLF line ends)."
        )


def _any_slot_name() -> str:
    return "|".join(schema()["properties"])


def _line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _explain(error: "ValidationError") -> str:
    path = [str(part) for part in error.absolute_path]
    rule = error.schema if isinstance(error.schema, dict) else {}
    if error.validator == "additionalProperties" and isinstance(error.instance, dict):
        name = next(key for key in error.instance if key not in rule["properties"])
        unknown = f"unknown slot {'.'.join([*path, name])} = {_shown(error.instance[name])}"
        return f"{unknown}. Did you mean {_nearest(name, list(rule['properties']))}?"
    example = schema()["properties"][path[0]]["examples"][0]
    wrong = f"slot {'.'.join(path)} = {_shown(error.instance)}"
    if error.validator != "enum":
        return f"{wrong} is wrong: {error.message}. For example: {example}"
    nearest = _nearest(str(error.instance), rule["enum"])
    explanation = f"{wrong} is not one of {', '.join(rule['enum'])}. Did you mean {nearest}?"
    if "{" in example:  # this slot also takes tables
        explanation += f" Or: {example}"
    return explanation


def _nearest(name: str, valid: list[str]) -> str:
    return difflib.get_close_matches(name.lower(), valid, n=1, cutoff=0)[0]


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def rendered_by(root: str) -> str:
    """Return the version that last wrote this project's committed files."""
    return jsonl.text_at(files.read_json(os.path.join(root, ".harness/installed.json")), "rendered_by")


def _unknown_choices(value: object, slot: Json) -> list[object]:
    item = jsonl.object_at(slot, "items")
    choices = slot.get("enum") or item.get("enum") or jsonl.object_at(item, "then").get("enum")
    given = value if isinstance(value, list) else [value]
    return [each for each in given if choices and isinstance(each, str) and each not in choices]
