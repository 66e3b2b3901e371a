"""A past session: telling its story, carrying it on, and forgetting it."""

from harness import hosts
from harness.api import arguments, recall_caps
from harness.api.projects import read_memory
from harness.base.errors import HarnessError
from harness.project import slots
from harness.project.paths import Project
from harness.session import lookup
from harness.session.folder import Session
from harness.session.story_shapes import Continuation, Forgotten, Story
from harness.store import record as records
from harness.store import sessions
from harness.store.sessions import Listing


def story(project: Project, session: Session | None, reference: str) -> Story:
    """Return the story of the session whose id is, starts with or ends with `reference`.

    `session` is the one that asks. It gets an abridged story, which counts as a fetch and may raise `CapReachedError`.
    """
    from harness.session import telling

    _, told = _row_and_story(project, reference)
    if not session:
        return told
    recall_caps.take_fetch(project, session, told["id"], recall_caps.nothing_fetched())
    return telling.for_a_model(told)


def continuation(project: Project, session: Session | None, reference: str, *, host: str | None = None) -> Continuation:
    """Return how to start a host on that session, by default its own. This starts nothing, and no session may ask."""
    from harness.session import continuing

    if session:
        raise HarnessError(
            "Refused: `harness continue` starts a host, which is for the user to do in a terminal.\n"
            "`harness show` tells a session's story."
        )
    settings = slots.current(project)
    row, told = _row_and_story(project, reference)
    host = host or told["host"]
    arguments.check_choice("host", host, hosts.NAMES)
    return continuing.planned(project, settings, row, told, host)


def forget_session(project: Project, reference: str) -> Forgotten:
    """Remove a session's text from every store and copy, for good. The notes that it saved on purpose stay."""
    from harness.base import rewriting
    from harness.base.locks import locked
    from harness.insight import grades
    from harness.session import forgetting

    session = Session(project, lookup.full_id(reference, forgettable_ids(project)))
    with locked(project.personal("metrics/.lock")):
        rewriting.drop_rows(grades.history_file(project), lambda grade: grade.get("sessionId") == session.id)
    snapshots = forgetting.forget(session)
    notes = [entry["id"] for entry in read_memory(project).live if entry.get("session") == session.id]
    return {"id": session.id, "snapshots": snapshots, "notes_kept": notes}


def forgettable_ids(project: Project) -> list[str]:
    """A session that has expired may still have snapshots, and forgetting one twice is no error."""
    from harness.session import forgetting

    record = records.of(project)
    return [*sessions.ids(record), *sessions.forgotten_ids(record), *forgetting.ids_with_snapshots(project)]


def _row_and_story(project: Project, reference: str) -> tuple[Listing, Story]:
    from harness.session import listing
    from harness.session import story as stories

    session_id = lookup.full_id(reference, lookup.listed_ids(project))
    row = listing.row(project, slots.current(project), session_id)
    return row, stories.of(row, listing.parts(Session(project, session_id)))
