"""Standing instructions: decisions marked `always`, which every session is given as orders."""

from collections.abc import Iterable, Sequence

from harness.base import HarnessError, one_line
from harness.memory import entries
from harness.memory.reader import Memory
from harness.memory.shapes import Entry, Note
from harness.project import say

MOST = 10
MOST_BYTES = 500  # so that ten fit a hook's output beside the scratchpad


def among(found: Iterable[Entry]) -> list[Note]:
    """Return the standing instructions, the global and the oldest first, so that none displaces those."""
    instructions = [entry for entry in found if entry["kind"] == "decision" and entry.get("always") is True]
    return sorted(instructions, key=lambda note: ("global" not in note, note["ts"]))


def in_force(memory: Memory) -> list[Note]:
    """Return the project's standing instructions, with their marks."""
    return among(map(memory.marked, among(memory.live)))


def is_given(memory: Memory, note_id: str) -> bool:
    return any(note["id"] == note_id for note in among(memory.live)[:MOST])


def block(instructions: Sequence[Note]) -> str:
    """Return the text that gives a model the instructions, or "" if there are none. A merge can leave too many."""
    lines = [say("standing.heading")] if instructions else []
    for note in instructions[:MOST]:
        text = one_line(entries.headline(note), MOST_BYTES).encode()[:MOST_BYTES].decode(errors="ignore")
        lines.append(" ".join([f"- {text} [{entries.shown_id(note)}]", *entries.marks(note)]))
    if len(instructions) > MOST:
        lines.append(say("standing.too-many", count=len(instructions) - MOST, most=MOST))
    return "\n".join(lines)


def check_length(text: str) -> None:
    if len(one_line(text).encode()) > MOST_BYTES:
        raise HarnessError(say("standing.too-long", most=MOST_BYTES))


def check_fits(memory: Memory, note: Note, replacing: str = "") -> None:
    """Raise unless the note can be one more standing instruction, or take the place of the one with this id."""
    check_length(note["summary"])
    replaced = replacing.partition("@")[0].lower()
    others = [each for each in among(memory.live) if each["id"].lower() != replaced]
    if len(others) >= MOST:
        raise HarnessError(say("standing.no-room", count=len(others), most=MOST))
