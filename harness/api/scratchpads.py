"""Reading and writing a session's scratchpad."""

from collections.abc import Sequence

from harness.api import arguments
from harness.api.projects import reopened
from harness.api.shapes import Scratchpad
from harness.base.errors import UsageError
from harness.project.paths import Project
from harness.session.folder import Session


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

    given = {}
    for name, text in (("objective", objective), ("last", last), ("next", next_step)):
        if text is not None:
            given[name] = [text]
    for name, texts in (("blockers", blockers), ("context", context)):
        if texts is not None:
            given[name] = arguments.text_list(name, texts)
    check_context(context or ())
    session = reopened(project, session)
    if given:
        notes.write(session, given)
    sections = pads.sections(session, catch_up_if_writable(session))
    return {"sections": sections, "text": pads.render(sections), "saved": bool(given)}


def check_context(context: Sequence[str]) -> None:
    from harness.session.scratchpad import MOST_CONTEXT

    if len(context) > MOST_CONTEXT:
        raise UsageError(f"The scratchpad holds {MOST_CONTEXT} context bullets at most. `harness remember` keeps more.")
