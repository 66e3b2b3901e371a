"""Reading a session's history: its parts in their turns, and the passages that they are cut into."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import TypedDict, cast

from harness.base import fingerprint, one_line
from harness.project import Project
from harness.store import record as records
from harness.store import steps
from harness.store.steps import PartKind, StoredPart

_WITHIN_A_TURN = ("answer", "refusal")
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


class Part(TypedDict):
    """One thing that was said or done. An edit's text is one path, and a failure's is its call."""

    kind: PartKind
    ts: str
    turn: int  # from 1; 0 before the first prompt
    text: str
    origin: str
    final: bool
    call: str
    errors: list[str]
    ref: str
    amends: bool
    agent: str
    rewound: bool  # the person took it back, so it is no longer in the conversation


class Passage(TypedDict):
    """About 900 characters of one turn. A long part is spread over several passages."""

    id: str
    turn: int
    ts: str
    parts: list[Part]


class Place(TypedDict):
    """A passage's id, and where it is from."""

    id: str
    session: str
    host: str
    turn: int
    ts: str


class Stretch(Place):
    """A passage as the index holds it."""

    text: str


class Excerpt(Stretch):
    """A passage that a search found. Its text begins near the match, and may run on into the turn's next passage."""

    marks: list[tuple[int, int]]  # where in the text each matching word starts and ends
    partial: bool  # it lacks some of the words that were asked for


def read(project: Project, session_id: str) -> list[Part]:
    """Return a session's parts, whole and in order. Within a turn, its subagents' come last."""
    return completed(steps.parts(records.of(project), session_id))


def completed(stored: list[StoredPart]) -> list[Part]:
    """Return the parts that these rows tell of, each in its turn."""
    own = _in_turns([row for row in stored if "agent" not in row])
    delegated = _among_turns([row for row in stored if "agent" in row], own)
    return sorted(own + delegated, key=lambda part: part["turn"])


def _in_turns(rows: list[StoredPart]) -> list[Part]:
    parts: list[Part] = []
    turn = 0
    nudged = False
    latest = next((row["ts"] for row in rows if row["ts"] and row["kind"] not in ("nudge", "rewind")), "")
    for row in rows:
        if row["kind"] == "nudge":
            nudged = True
        elif row["kind"] == "rewind":
            _take_back(parts, row.get("prompts", 0))
        else:
            if row["kind"] == "prompt" and row.get("origin") not in _WITHIN_A_TURN:
                turn += 1
                nudged = False
            latest = row["ts"] or latest  # an undated part takes its neighbour's time
            parts.append(_completed({**row, "ts": latest}, turn))
            if nudged:
                parts[-1]["final"] = False
    return parts


def _take_back(parts: list[Part], prompts: int) -> None:
    for part in reversed(parts):
        if prompts <= 0:
            return
        if part["kind"] == "prompt" and not part["rewound"]:
            prompts -= 1
        part["rewound"] = True


def _among_turns(rows: list[StoredPart], own: list[Part]) -> list[Part]:
    """Place subagents' parts by their time, since the order in which they were written is chance."""
    starts = {part["turn"]: part["ts"] for part in reversed(own) if part["turn"]}
    times = sorted(starts.values())
    by_agent = sorted(rows, key=lambda row: row["agent"])
    return [_completed(row, bisect_right(times, row["ts"])) for row in by_agent]


def _completed(row: StoredPart, turn: int) -> Part:
    unstated = {"origin": "", "final": False, "call": "", "errors": [], "ref": "", "amends": False, "agent": ""}
    return cast(Part, {**unstated, **row, "turn": turn, "rewound": False})


# Cutting a session's parts into passages. What is added later never moves an earlier cut, so ids are stable.


def passages(session_id: str, parts: list[Part]) -> list[Passage]:
    """Return the passages of these parts, which are in order."""
    found: list[Passage] = []
    for (turn, agent), of_turn in groupby(parts, key=lambda part: (part["turn"], part["agent"])):
        for number, pieces in enumerate(_packed(_without_repeats(list(of_turn)))):
            ts = pieces[0]["ts"]
            day = ts[:10].replace("-", "") or "00000000"
            digits = fingerprint(f"{session_id} {agent} {turn} {number}")[-8:]
            found.append({"id": f"HIS-{day}-{digits}", "turn": turn, "ts": ts, "parts": pieces})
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
    text = words_of(part)
    if len(text) <= _LONGEST_PIECE:
        yield part
        return
    start = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        ref = "" if start else part["ref"]
        piece = text[start:end].strip()
        yield {**part, "text": piece.removeprefix(f"{ref} "), "ref": ref, "errors": []}
        start = end


def _end_of_piece(text: str, start: int) -> int:
    if len(text) - start <= _LONGEST_PIECE:
        return len(text)
    for mark in _BREAKS:
        if (at := text.rfind(mark, start + _SHORTEST_PIECE, start + USUAL_LENGTH)) >= 0:
            return at + len(mark)
    return start + USUAL_LENGTH
