"""An entry of memory as a person reads it. Other tools write entries too, so any key may hold anything."""

from collections.abc import Mapping
from typing import NamedTuple

from harness.memory import entries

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


class Reading(NamedTuple):
    headline: str
    details: str
    sections: list[tuple[str, list[str]]]  # each with its label
    files: list[tuple[str, str]]  # each with why it was touched


def of(entry: Mapping[str, object]) -> Reading:
    headline = entries.headline(entry)
    left_out = {*_FILE_KEYS, *_SHOWN_ELSEWHERE, *_MARKED, *_BOOKKEEPING, *_LABELS}
    others = [key for key in entry if key not in left_out]
    labels = _LABELS | {key: key.replace("_", " ").capitalize() for key in others}
    sections = [(label, _texts(entry.get(key))) for key, label in labels.items() if entry.get(key) != headline]
    return Reading(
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
