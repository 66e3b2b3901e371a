"""Saving where the work stands, for the next session."""

from collections.abc import Sequence

from harness.api import arguments
from harness.api.projects import read_memory, reopened
from harness.base.errors import UsageError
from harness.memory.shapes import Snapshot
from harness.project import slots
from harness.project.paths import Project
from harness.session.folder import Session


def handoff(
    project: Project,
    session: Session | None,
    *,
    focus: str,
    next_step: str,
    decisions: Sequence[str] = (),
    problems: Sequence[str] = (),
    files: Sequence[str] = (),
) -> Snapshot:
    """Save a snapshot in these words, filled in from the session and from git, and return it.

    The session's scratchpad takes on the focus, the next step and the problems. `files` are absolute or from the
    project's root.
    """
    from harness.session.handoff import write

    check_wording(focus, next_step)
    return write(
        read_memory(project),
        reopened(project, session) if session else None,
        slots.current(project),
        {
            "focus": focus,
            "next": next_step,
            "decisions": arguments.text_list("decisions", decisions),
            "problems": arguments.text_list("problems", problems),
            "files": arguments.path_list(project, files),
        },
    )


def check_wording(focus: str, next_step: str) -> None:
    if not focus.strip() or not next_step.strip():
        raise UsageError("--focus and --next must not be empty.")
