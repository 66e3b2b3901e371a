"""What the agent writes into its scratchpad."""

from harness.base import clock
from harness.project.shapes import NotesParcel
from harness.session.folder import Notes, Session
from harness.session.shapes import Sections

_LINE_LIMIT = 1500


def write(session: Session, sections: Sections) -> None:
    """Replace the sections that are given. An empty text clears one."""
    from harness.base.redact import redacted_line
    from harness.project import inbox

    now = clock.now()
    notes: Notes = {}
    for name, lines in sections.items():
        notes[name] = {"ts": now, "lines": [redacted_line(line, _LINE_LIMIT) for line in lines]}
    parcel: NotesParcel = {"session": session.id, "notes": notes}
    inbox.write_or_leave(session.project, lambda: session.add_notes(notes), "notes", parcel)


def last_written(session: Session) -> str:
    return max((note["ts"] for note in session.notes.values()), default="")
