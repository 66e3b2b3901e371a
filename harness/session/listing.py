"""Each session's listing: what is shown of it without reading it. It is made anew only if the session has changed."""

from collections.abc import Iterator
from typing import NamedTuple

from harness import hosts
from harness.base import clock, files, globs
from harness.base.errors import HarnessError
from harness.base.text import one_line
from harness.history import recording
from harness.history.shapes import Part
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.session import audit, overview, scratchpad
from harness.session.catch_up import catch_up_if_writable, has_unread
from harness.session.folder import Session
from harness.session.summary import Summary, branches_of
from harness.store import record as records
from harness.store import sessions, steps
from harness.store.sessions import Listing, Overview, Sections
from harness.store.steps import StoredPart

_TITLE_LIMIT = 80


class Filter(NamedTuple):
    """What a session must have. What is empty asks nothing."""

    since: str = ""  # a stamp
    file: str = ""  # a path, folder or glob, from the project's root
    branch: str = ""
    host: str = ""


def rows(project: Project, slots: Slots, wanted: Filter) -> Iterator[Listing]:
    """Yield the listings that match, newest first. A transcript is read only when its turn comes."""
    for session_id in sessions.listed_ids(records.of(project)):
        current = row(project, slots, session_id)
        if _matches(current, wanted):
            yield current


def row(project: Project, slots: Slots, session_id: str) -> Listing:
    """Return one session's listing, up to the end of its transcript."""
    session = Session(project, session_id)
    stored = sessions.listing(session.record, session.id)
    if stored and _is_current(session, slots, stored):
        return stored
    if not session.exists:
        return _from_history(session)
    current = _made(session, catch_up_if_writable(session), slots, stored)
    try:
        with session.record.writing():
            _keep_logged_parts(session)
            _save(session, current)
    except (OSError, HarnessError):
        pass  # in a sandbox, reading must still work
    return current


def keep(session: Session, slots: Slots, sections: Sections | None = None) -> None:
    """Save the listing of a session that has caught up. `sections` are its scratchpad's, if the caller has them."""
    earlier = sessions.listing(session.record, session.id)
    _save(session, _made(session, session.summary, slots, earlier, sections))


def outdated_ids(project: Project, slots: Slots) -> list[str]:
    """Return the sessions that `row` would have to read."""
    record = records.of(project)
    stored = {session_id: sessions.listing(record, session_id) for session_id in sessions.listed_ids(record)}
    return [each for each, found in stored.items() if not (found and _is_current(Session(project, each), slots, found))]


def has_changed(listing: Listing, path: str) -> bool:
    """Return whether the session edited that file, a file of that name or in that folder, or one that fits the glob.

    Letter case does not count.
    """
    edits = [edited.casefold() for edited in listing["files"]]
    wanted = path.casefold()
    if globs.is_glob(wanted):
        return any(globs.matches(wanted, edited) for edited in edits)
    wanted = wanted.removeprefix("./").rstrip("/")
    if wanted in ("", "."):
        return bool(edits)
    if "/" not in wanted and any(edited.endswith(f"/{wanted}") for edited in edits):
        return True
    return any(f"{edited}/".startswith(f"{wanted}/") for edited in edits)


def was_on(listing: Listing, branch: str) -> bool:
    return branch.casefold() in map(str.casefold, [listing["overview"]["branch"] or "", *listing["branches"]])


def parts(session: Session) -> list[Part]:
    """Return what was said and done: the session's history, or else the little that its audit log holds."""
    from harness.history import store

    return store.read(session.project, session.id) or store.completed(_logged_parts(session))


def _matches(listing: Listing, wanted: Filter) -> bool:
    shown = listing["overview"]
    if shown["updated"] < wanted.since:
        return False
    if wanted.host and shown["host"] != wanted.host:
        return False
    if wanted.branch and not was_on(listing, wanted.branch):
        return False
    return not wanted.file or has_changed(listing, wanted.file)


def _is_current(session: Session, slots: Slots, stored: Listing) -> bool:
    return not session.exists or (stored["basis"] == _basis(session, slots) and not has_unread(session.row))


def _basis(session: Session, slots: Slots) -> str:
    return sessions.listing_basis(session.row.written_at, slots["marker_prefix"])


def _save(session: Session, listing: Listing) -> None:
    with session.record.writing():
        if not sessions.is_forgotten(session.record, session.id):
            sessions.save_listing(session.record, listing)


def _made(
    session: Session, summary: Summary, slots: Slots, earlier: Listing | None, sections: Sections | None = None
) -> Listing:
    """The `earlier` one stands if just the story was left, and the transcript cannot bring back the rest."""
    has_begun = summary["prompts"] or summary["calls"] or (summary["started"] and files.size(session.transcript))
    if earlier and earlier["overview"]["started"] and not has_begun:
        return earlier
    sections = sections or scratchpad.sections(session, summary)
    edited = [session.relative(path) for path in reversed(summary["edited"])]
    branches = branches_of(summary)
    if earlier:  # the summary holds only the latest
        branches = earlier["branches"] + branches
        edited = earlier["files"] + edited
    shown = overview.of_fold(session, summary, sections, slots)
    former = _former_life(summary, earlier) if earlier else []
    return {
        "overview": overview.joined(former[0], shown) if former else shown,
        "former": former,
        "branches": list(dict.fromkeys(branches)),
        "files": list(dict.fromkeys(_edits_in_history(session) or edited)),
        "scratchpad": sections,
        "folder": summary["first_cwd"],
        "resumable": _is_the_hosts_own(session),
        "basis": _basis(session, slots),
    }


def _edits_in_history(session: Session) -> list[str]:
    return [part["text"] for part in steps.parts(session.record, session.id, "edit")]


def _former_life(summary: Summary, earlier: Listing) -> list[Overview]:
    """Return what the session came to before it started again, under the same id, with a new transcript."""
    shown = earlier["overview"]
    is_anew = bool(shown["started"]) and summary["started"] > shown["updated"]
    return [shown] if is_anew else earlier["former"]


def _is_the_hosts_own(session: Session) -> bool:
    """Return whether the host knows the transcript. One that was imported from elsewhere is only a copy."""
    if session.row.seen_by_hooks:
        return True
    return session.host in hosts.NAMES and session.transcript.startswith(hosts.facts(session.host).home())


def _from_history(session: Session) -> Listing:
    """Return the listing of a session of which history alone is kept."""
    said = parts(session)
    times = [part["ts"] for part in said]
    shown = overview.blank(session.id)
    shown["host"] = session.host
    shown["started"] = min(times, default=None)
    shown["updated"] = max(times, default=clock.stamp(session.last_active))
    shown["title"] = one_line(next((part["text"] for part in said if part["kind"] == "prompt"), ""), _TITLE_LIMIT)
    return {
        "overview": shown,
        "former": [],
        "branches": [],
        "files": list(dict.fromkeys(_edits_in_history(session))),
        "scratchpad": {},
        "folder": "",
        "resumable": False,
        "basis": "",
    }


def _logged_parts(session: Session) -> list[StoredPart]:
    return [part for step in audit.steps(session) for part in recording.parts_of(step, session.relative)]


def _keep_logged_parts(session: Session) -> None:
    """A session from before there was history, whose transcript is gone, has its story in the audit log alone."""
    if not session.row.history_changes and not files.size(session.transcript):
        recording.append(session.project, session.id, _logged_parts(session))
