"""Merging our settings into a file that we share with the user, and taking them out again."""

import json
import re
import tomllib

from tomlkit.exceptions import TOMLKitError

from harness.base.errors import HarnessError
from harness.base.shapes import Json
from harness.hosts.setup import HOOKS_KEY
from harness.install import hook_entries, json_edit, layout, toml_edit
from harness.install.settings_edit import SettingsEdit
from harness.install.shapes import Found, MergeRecord


def merge(name: str, text: str | None, wanted: Json, record: MergeRecord) -> tuple[str | None, MergeRecord, list[str]]:
    """Return the new text, the new record of what is ours in it, and notes for the user.

    With nothing wanted, it takes out what is ours. A text of None means that there is no such file.
    """
    if text is None:
        record = {}  # it speaks of a file that has since been deleted
    found = _as_found(text, record)
    text = text or ""
    edit = SettingsEdit(name, parse(name, layout.plain(text)), record)
    edit.set_settings({key: value for key, value in wanted.items() if key != HOOKS_KEY})
    hook_entries.wire(edit, wanted.get(HOOKS_KEY, {}))
    edit.remove_emptied_containers()
    if not wanted:
        return _text_without_us(text, edit, found, was_recorded=bool(record)), {}, edit.notes
    new_record = MergeRecord(found=found, added=edit.added, made=edit.made)
    return _text_with_us(text, edit, found), new_record, edit.notes


def parse(name: str, body: str) -> Json:
    """Return the content of a JSON or TOML file, or raise an error that names the line."""
    if name.endswith(".toml"):
        return _parse_toml(name, body)
    try:
        data = json.loads(body) if body.strip() else {}
    except json.JSONDecodeError as error:
        raise HarnessError(f"{name}:{error.lineno}: not valid JSON: {error.msg}. Nothing was changed.") from None
    if not isinstance(data, dict):
        raise HarnessError(f"{name}:1: not a JSON object. Nothing was changed.")
    return data


def _parse_toml(name: str, body: str) -> Json:
    try:
        return tomllib.loads(body)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        number = line[1] if line else body.rstrip().count("\n") + 1
        raise HarnessError(f"{name}:{number}: not valid TOML: {error}. Nothing was changed.") from None


def _as_found(text: str | None, record: MergeRecord) -> Found:
    if "found" in record:
        found = record["found"].copy()
    else:
        body = layout.plain(text or "")
        found = Found(existed=text is not None, end=layout.trailing_space(body), blank=not body.strip())
    if text and text.startswith(layout.BOM):
        found["bom"] = True
    return found


def _text_with_us(text: str, edit: SettingsEdit, found: Found) -> str:
    """Return the edited text. A host may drop a file that has a BOM, so the mark is away while we are in it."""
    if not edit.is_changed and "bom" not in found:
        return text
    body = layout.plain(text)
    if edit.is_changed:
        body = _rewritten(edit.name, body, edit.data)
    return layout.with_line_ends_of(text, body)


def _text_without_us(text: str, edit: SettingsEdit, found: Found, *, was_recorded: bool) -> str | None:
    """Return the text as we found it, with what the user has added since. None if the file was all ours."""
    has_comments = "#" in text
    if not (found["existed"] or edit.data or has_comments):
        return None
    if not edit.is_changed:
        return text
    body = _rewritten(edit.name, layout.plain(text), edit.data)
    if was_recorded:
        is_blank_again = found["blank"] and not edit.data
        body = found["end"] if is_blank_again else body.rstrip() + found["end"]
    if "bom" in found:
        body = layout.BOM + body
    return layout.with_line_ends_of(text, body)


def _rewritten(name: str, body: str, data: Json) -> str:
    if not name.endswith(".toml"):
        return json_edit.rewrite(body if body.strip() else "{}\n", data)
    try:
        return toml_edit.rewrite(layout.with_last_line_ended(body), data)
    except (HarnessError, TOMLKitError, ValueError) as error:
        raise HarnessError(f"{name}: {error} Nothing was changed.") from None
