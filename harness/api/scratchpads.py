"""Reading and writing a session's scratchpad."""

from collections.abc import Sequence

from harness.api import arguments
from harness.api.projects import reopened
from harness.api.shapes import Scratchpad
from harness.base.errors import UsageError
from harness.project.paths import Project
from harness.session.folder import Session
from harness.session.shapes import Sections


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
    from harness.session import notes
    from harness.session import scratchpad as pads
    from harness.session.catch_up import catch_up_if_writable

    given: Sections = {}
    if objective is not None:
        given["objective"] = [objective]
    if last is not None:
        given["last"] = [last]
    if next_step is not None:
        given["next"] = [next_step]
    if blockers is not None:
        given["blockers"] = arguments.text_list("blockers", blockers)
    if context is not None:
        given["context"] = arguments.text_list("context", context)
        check_context(context)
    session = reopened(project, session)
    if given:
        notes.write(session, given)
    sections = pads.sections(session, catch_up_if_writable(session))
    return {"sections": sections, "text": pads.render(sections), "saved": bool(given)}


def check_context(context: Sequence[str]) -> None:
    from harness.session.scratchpad import MOST_CONTEXT

    if len(context) > MOST_CONTEXT:
        raise UsageError(f"The scratchpad holds {MOST_CONTEXT} context bullets at most. `harness remember` keeps more.")
