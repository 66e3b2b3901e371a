"""Where the work stands: the scratchpad, a handoff, and what a session is told at its start."""

from collections.abc import Sequence

from harness.api import checks
from harness.api.projects import read_memory, reloaded
from harness.api.shapes import Scratchpad
from harness.base import UsageError
from harness.memory.shapes import Snapshot
from harness.project import Project, slots
from harness.session import Session
from harness.store.sessions import Sections

# Reading and writing a session's scratchpad.


def scratchpad(
    project: Project,
    session: Session,
    *,
    objective: str | None = None,
    last: str | None = None,
    next_step: str | None = None,
    blockers: Sequence[str] | None = None,
    context: Sequence[str] | None = None,
) -> Scratchpad:
    """Replace the sections that are given, and return the scratchpad as it then stands.

    An empty text or list clears its section. `context` takes three facts at most.
    """
    from harness.session import scratchpad as pads
    from harness.session import turns
    from harness.session.catch_up import catch_up_if_writable

    given: Sections = {}
    if objective is not None:
        given["objective"] = [objective]
    if last is not None:
        given["last"] = [last]
    if next_step is not None:
        given["next"] = [next_step]
    if blockers is not None:
        given["blockers"] = checks.text_list("blockers", blockers)
    if context is not None:
        given["context"] = checks.text_list("context", context)
        check_context(context)
    session = reloaded(project, session)
    if given:
        turns.write_notes(session, given)
    sections = pads.sections(session, catch_up_if_writable(session))
    return {"sections": sections, "text": pads.render(sections), "saved": bool(given)}


def check_context(context: Sequence[str]) -> None:
    from harness.session.scratchpad import MOST_CONTEXT

    if len(context) > MOST_CONTEXT:
        raise UsageError(f"The scratchpad holds {MOST_CONTEXT} context bullets at most. `harness remember` keeps more.")


# Saving where the work stands, for the next session.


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
    from harness.session.snapshots import write_handoff

    check_wording(focus, next_step)
    return write_handoff(
        read_memory(project),
        reloaded(project, session) if session else None,
        slots.current(project),
        {
            "focus": focus,
            "next": next_step,
            "decisions": checks.text_list("decisions", decisions),
            "problems": checks.text_list("problems", problems),
            "files": checks.path_list(project, files),
        },
    )


def check_wording(focus: str, next_step: str) -> None:
    if not focus.strip() or not next_step.strip():
        raise UsageError("--focus and --next must not be empty.")


# What a session is told at its start, for a caller that asks for it.


def resume(project: Project, session: Session, *, rules: str | None = None) -> str:
    """Return what SessionStart would give: standing instructions, scratchpad and manifest.

    The scratchpad is the session's own once it has written one or been compacted, and until then the branch's last.
    `rules` takes the place of the lines on how to call harness from a shell. This renews no cap.
    """
    from harness.session import opening

    session = reloaded(project, session)
    source = "compact" if session.epoch or session.notes else "startup"
    text, _ = opening.compose(
        session, slots.current(project), read_memory(project), source, session.command, rules=rules
    )
    return text
