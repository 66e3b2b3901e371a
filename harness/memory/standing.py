"""Standing instructions: decisions marked `always`, which every session is given as orders."""

from collections.abc import Iterable, Sequence

from harness.base import HarnessError, one_line
from harness.memory import entries, places
from harness.memory.reader import Memory
from harness.memory.shapes import Entry, Note, SharedLine
from harness.project import say

MOST = 10
MOST_BYTES = 500  # so that ten fit a hook's output beside the scratchpad


def among(found: Iterable[Entry]) -> list[Note]:
    """Return the standing instructions, the global and the oldest first, so that none displaces those."""
    marked = [entry for entry in found if "always" in entry]
    instructions = [entry for entry in marked if entry["kind"] == "decision" and entries.is_standing(entry)]
    return sorted(instructions, key=lambda note: ("global" not in note, note["ts"]))


def in_force(memory: Memory) -> list[Note]:
    """Return the project's standing instructions, with their marks."""
    return among(map(memory.marked, among(memory.live)))


def is_given(memory: Memory, note_id: str) -> bool:
    return any(note["id"] == note_id for note in among(memory.live)[:MOST])


def block(instructions: Sequence[Note]) -> str:
    """Return the text that gives a model the instructions, or "" if there are none. A merge can leave too many."""
    if not instructions:
        return ""
    lines = [say("standing.heading"), *map(_as_order, instructions[:MOST])]
    if len(instructions) > MOST:
        lines.append(say("standing.too-many", count=len(instructions) - MOST, most=MOST))
    return "\n".join(lines)


def _as_order(note: Note) -> str:
    text = one_line(entries.headline(note), MOST_BYTES)
    fitting = text.encode()[:MOST_BYTES].decode(errors="ignore")
    return " ".join([f"- {fitting} [{entries.shown_id(note)}]", *entries.marks(note)])


def check_length(text: str) -> None:
    if len(one_line(text).encode()) > MOST_BYTES:
        raise HarnessError(
            f"Not saved: a standing instruction has {MOST_BYTES} bytes at most, as every session reads it. "
            "Put the rest in --details."
        )


def check_fits(memory: Memory, note: Note, replacing: str = "") -> None:
    """Raise unless the note can be one more standing instruction, or take the place of the one with this id."""
    check_length(note["summary"])
    replaced = replacing.partition("@")[0].lower()
    others = [each for each in among(memory.live) if each["id"].lower() != replaced]
    if len(others) >= MOST:
        raise HarnessError(
            f"Not saved: there are {len(others)} standing instructions, and {MOST} is the limit.\n"
            "`harness notes --always` lists them. Retire one with `harness forget ID`, or add --supersedes ID."
        )


def addition(memory: Memory, text: str, *, details: str = "", source: str = "manual") -> SharedLine:
    """Return the line that makes a standing instruction for the team, or raise if it does not fit. Writes nothing."""
    note = entries.note("decision", text, details=details, source=source, personal=False, always=True)
    check_fits(memory, note)
    return {"path": places.shared_file(memory.project), "row": note}


def removal(memory: Memory, instruction_id: str) -> SharedLine:
    """Return the line that retires a standing instruction for the team, and survives a merge. Writes nothing."""
    return {"path": places.shared_file(memory.project), "row": entries.retirement(instruction_id, by=None)}
