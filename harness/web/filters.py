"""Filters that the templates put values through."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from harness.base import clock, counted, printable
from harness.memory import entries
from harness.session import telling

_LABELS = {
    "objective": "Objective",
    "last_step": "Last step",
    "next_intent": "Next step",
    "open_problems": "Still open",
    "decisions": "Decided",
    "context": "Context",
    "checkpoint": "Checkpoint",
    "tags": "Tags",
}
_FILE_KEYS = ("files", "files_touched")
_SHOWN_ELSEWHERE = ("id", "ts", "kind", "feature", "details", "session", "host", "branch", "supersedes")
_MARKED = ("always", "global", *entries.LOCAL_KEYS)
_BOOKKEEPING = ("source", "personal", "revised", "marker", "prev_session_id", "checkpoint_stage")
_MAIN_TEXT = ("what", "rule", "path")


def visible(value: object) -> object:
    """Drop control codes and halves of characters, which could reorder the page's text or not be sent at all."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value


def marked(text: str, marks: Sequence[tuple[int, int]]) -> Markup:
    """Return the text, escaped, with those stretches highlighted."""
    pieces = []
    done = 0
    for start, end in marks:
        pieces.append(Markup("{}<mark>{}</mark>").format(printable(text[done:start]), printable(text[start:end])))
        done = end
    return Markup().join([*pieces, printable(text[done:])])


def with_code(message: str) -> Markup:
    """Return one of our own messages, escaped, with what it puts in backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def without_blank_lines(text: Markup) -> Markup:
    return Markup("\n").join(line for line in text.split("\n") if line.strip())


def short_id(session_id: str) -> str:
    """Return the end of the id, since ids that hold a time all start alike."""
    return session_id[-8:]


class ShownEntry(NamedTuple):
    headline: str
    details: str
    sections: list[tuple[str, list[str]]]  # each with its label
    files: list[tuple[str, str]]  # each with why it was touched


def shown_entry(entry: Mapping[str, object]) -> ShownEntry:
    """Return an entry of memory as a person reads it. Other tools write entries too, so any key may hold anything."""
    headline = entries.headline(entry)
    left_out = {*_FILE_KEYS, *_SHOWN_ELSEWHERE, *_MARKED, *_BOOKKEEPING, *_LABELS}
    others = [key for key in entry if key not in left_out]
    labels = _LABELS | {key: key.replace("_", " ").capitalize() for key in others}
    sections = [(label, _texts(entry.get(key))) for key, label in labels.items() if entry.get(key) != headline]
    return ShownEntry(
        headline=headline,
        details="\n".join(_texts(entry.get("details"))),
        sections=[(label, texts) for label, texts in sections if texts],
        files=[_file(item) for key in _FILE_KEYS for item in _items(entry.get(key))],
    )


def _items(value: object) -> list[object]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item not in (None, "", [], {})]


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_text, _items(value))))


def _text(item: object) -> str:
    """Return an object's main text, and then what else it says."""
    if isinstance(item, list):
        return ", ".join(_texts(item))
    if not isinstance(item, dict):
        return str(item)
    main = [text for key in _MAIN_TEXT for text in _texts(item.get(key))]
    rest = {key: value for key, value in item.items() if key not in ("id", *_MAIN_TEXT) and _items(value)}
    return "; ".join([*main, *(f"{key.replace('_', ' ')}: {_text(value)}" for key, value in rest.items())])


def _file(item: object) -> tuple[str, str]:
    if isinstance(item, dict) and item.get("path"):
        return str(item["path"]), str(item.get("why") or "")
    return _text(item), ""


BY_NAME = {
    "counted": counted,
    "host_title": telling.host_title,
    "marked": marked,
    "marks": entries.marks,
    "number": "{:,}".format,
    "period": telling.period,
    "short_count": telling.short_count,
    "short_id": short_id,
    "shown_entry": shown_entry,
    "spent": telling.spent_in_words,
    "when": clock.to_the_minute,
    "day": clock.to_the_day,
    "local": clock.local,
    "with_code": with_code,
    "without_blank_lines": without_blank_lines,
}
