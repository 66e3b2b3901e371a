"""What the agent writes into its scratchpad."""

from __future__ import annotations

from harness.base import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.session.folder import Session


def write(session: Session, sections: dict[str, list[str]]) -> None:
    """A section that is given replaces what stood there. An empty text clears it."""
    from harness.base.redact import redacted_line
    from harness.project import inbox

    now = clock.now()
    notes = {
        name: {"ts": now, "lines": [redacted_line(line, 1500) for line in lines]} for name, lines in sections.items()
    }
    parcel = {"session": session.id, "notes": notes}
    inbox.write_or_leave(session.project, lambda: session.update("notes", **notes), "notes", parcel)


def read(session: Session) -> Json:
    notes = session.read("notes").items()
    return {name: note for name, note in notes if isinstance(note, dict) and {"ts", "lines"} <= note.keys()}


def last_written(session: Session) -> str:
    return max((str(note["ts"]) for note in read(session).values()), default="")
