"""What a session is told at its start, for a caller that asks for it."""

from harness.api.projects import read_memory, reopened
from harness.project import slots
from harness.project.paths import Project
from harness.session.folder import Session


def resume(project: Project, session: Session, *, rules: str | None = None) -> str:
    """Return what SessionStart would give: standing instructions, scratchpad, resume point and manifest.

    The scratchpad is the session's own once it has written one or been compacted, and until then the branch's last.
    `rules` takes the place of the lines on how to call harness from a shell. This renews no cap.
    """
    from harness.session import opening

    session = reopened(project, session)
    source = "compact" if session.epoch or session.notes else "startup"
    text, _ = opening.compose(
        session, slots.current(project), read_memory(project), source, session.command, rules=rules
    )
    return text
