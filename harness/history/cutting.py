"""Cutting a session's parts into passages. What is added later never moves an earlier cut, so ids are stable."""

import re
from collections.abc import Iterator
from itertools import groupby

from harness.base.text import fingerprint, one_line
from harness.history.shapes import Part, Passage
from harness.store.steps import PartKind

ID_PREFIX = "HIS-"
USUAL_LENGTH = 900
MOST_LENGTH = 1200
_LONGEST_PIECE = 1000
_SHORTEST_PIECE = 500
_LONGEST_ERROR = 200
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # the best first
_LABELS: dict[PartKind, str] = {
    "prompt": "User",
    "reply": "Agent",
    "plan": "Plan",
    "task": "Task",
    "title": "Title",
    "recap": "Recap",
    "commit": "Commit",
    "pr": "Pull request",
    "edit": "Edited",
    "names": "Defined",
    "failure": "Failed",
}


def passages(session_id: str, parts: list[Part]) -> list[Passage]:
    """Return the passages of these parts, which are in order."""
    found: list[Passage] = []
    for (turn, agent), of_turn in groupby(parts, key=lambda part: (part["turn"], part["agent"])):
        for number, pieces in enumerate(_packed(_without_repeats(list(of_turn)))):
            ts = pieces[0]["ts"]
            day = ts[:10].replace("-", "") or "00000000"
            digits = fingerprint(f"{session_id} {agent} {turn} {number}")[-8:]
            found.append(
                {"id": f"{ID_PREFIX}{day}-{digits}", "session": session_id, "turn": turn, "ts": ts, "parts": pieces}
            )
    return found


def text_of(passage: Passage) -> str:
    """Return the passage as it is shown, with a label before each part."""
    return "\n".join(f"{_LABELS[part['kind']]}: {words_of(part)}" for part in passage["parts"])


def label_at(text: str, place: int) -> str:
    """Return the label that holds at a place in a passage's text, such as "Agent: "."""
    labels = [f"{label}: " for label in _LABELS.values()]
    return max(labels, key=lambda label: f"\n{text}".rfind(f"\n{label}", 0, place + len(label) + 1))


def words_of(part: Part) -> str:
    """Return all that a part says, without the colour codes of pasted output."""
    errors = [one_line(line, _LONGEST_ERROR) for line in part["errors"]]
    return _COLOUR.sub("", "\n".join([f"{part['ref']} {part['text']}".strip(), *errors]))


def _without_repeats(parts: list[Part]) -> list[Part]:
    """Drop the turn's second edit of a file and its like, and the kinds that a later release may write."""
    first: dict[tuple[str, str], Part] = {}
    for part in parts:
        if part["kind"] in _LABELS and words_of(part):
            first.setdefault((part["kind"], words_of(part)), part)
    return list(first.values())


def _packed(parts: list[Part]) -> Iterator[list[Part]]:
    held: list[Part] = []
    length = 0
    for part in parts:
        for piece in _pieces(part):
            added = len(_LABELS[piece["kind"]]) + len(words_of(piece)) + len(": \n")
            if held and (length >= USUAL_LENGTH or length + added > MOST_LENGTH):
                yield held
                held = []
                length = 0
            held.append(piece)
            length += added
    if held:
        yield held


def _pieces(part: Part) -> Iterator[Part]:
    if len(words_of(part)) <= _LONGEST_PIECE:
        yield part
        return
    text = words_of(part)
    start = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        yield {**part, "text": text[start:end].strip(), "ref": "", "errors": []}
        start = end


def _end_of_piece(text: str, start: int) -> int:
    if len(text) - start <= _LONGEST_PIECE:
        return len(text)
    for mark in _BREAKS:
        at = text.rfind(mark, start + _SHORTEST_PIECE, start + USUAL_LENGTH)
        if at >= 0:
            return at + len(mark)
    return start + USUAL_LENGTH
