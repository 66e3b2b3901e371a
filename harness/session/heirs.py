"""Finding a session's words in the sessions that were handed its scratchpad, and taking them out again."""

import re
from collections.abc import Iterable, Iterator

from harness.base.shapes import Json
from harness.session import branches, lasting
from harness.session.folder import Session
from harness.session.story_shapes import Row

FORGOTTEN = "(forgotten)"
_RUN = 3  # words
_SNAPSHOT_TEXTS = ("focus", "next_intent")
_SNAPSHOT_LISTS = ("objective", "context")


class Wording:
    """All that a session said. A scratchpad's line is cut and joined from that, so it is known by runs of words."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = " ".join(" ".join(_words(text)) for text in texts)

    def is_source_of(self, line: str) -> bool:
        words = _words(line)
        runs = [" ".join(words[at : at + _RUN]) for at in range(max(len(words) - _RUN + 1, 1))]
        return bool(words) and 2 * sum(run in self._text for run in runs) > len(runs)


def inherited_lines(session: Session, row: Row | None) -> list[str]:
    """Return what the session was given of another's scratchpad."""
    working = [line for lines in session.context["inherited"].values() for line in lines]
    return working + row["inherited"] if row else working


def disinherit(session: Session, lines: list[str]) -> None:
    """Take those inherited lines out of the session's state, scratchpad and row."""
    if session.exists:
        context = session.context
        kept = {name: [line for line in found if line not in lines] for name, found in context["inherited"].items()}
        session.replace_inherited(kept)
        branches.save(session, session.summary)
    if row := lasting.read(session.project, session.id):
        lasting.write(session.project, _row_without(row, lines))


def snapshot_without(snapshot: Json, lines: list[str]) -> Json:
    cleaned = {key: _without(snapshot[key], lines) for key in _SNAPSHOT_TEXTS if isinstance(snapshot.get(key), str)}
    kept = {
        key: [line for line in snapshot[key] if line not in lines]
        for key in _SNAPSHOT_LISTS
        if isinstance(snapshot.get(key), list)
    }
    return snapshot | cleaned | kept


def texts_in(value: object) -> Iterator[str]:
    """Yield every string of a stored value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)


def _row_without(row: Row, lines: list[str]) -> Row:
    shown = row["overview"].copy()
    shown["objective"] = _without(shown["objective"], lines)
    if Wording(lines).is_source_of(shown["title"]) and shown["objective"] != row["overview"]["objective"]:
        shown["title"] = FORGOTTEN
    return {
        **row,
        "overview": shown,
        "scratchpad": {name: [_without(line, lines) for line in found] for name, found in row["scratchpad"].items()},
        "inherited": [line for line in row["inherited"] if line not in lines],
        "basis": "",
    }


def _without(text: str, lines: list[str]) -> str:
    for line in lines:
        text = text.replace(line, FORGOTTEN)
    return text


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
