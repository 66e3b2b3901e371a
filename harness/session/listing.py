"""Each session's listing: what is shown of it without reading it. It is made anew only if the session has changed."""

from typing import TYPE_CHECKING

from harness import hosts
from harness.base import ESTIMATED, REAL, HarnessError, clock, files, filled, one_line, tokens_of_characters
from harness.project import Project, Slots
from harness.session import Session, audit, scratchpad
from harness.session.catch_up import catch_up_if_writable, has_unread
from harness.session.summary import Summary
from harness.store import record as records
from harness.store import sessions, steps
from harness.store.sessions import Listing, Overview, Sections
from harness.store.steps import StoredPart

if TYPE_CHECKING:  # Stop reads no history
    from harness.history.reading import Part

_TITLE_LIMIT = 80
DEFAULT_MARKER_PREFIX = "harness-skills"
_MOST_DOCS = 12


def row(project: Project, slots: Slots, session_id: str) -> Listing:
    """Return one session's listing, up to the end of its transcript."""
    session = Session(project, session_id)
    stored = sessions.listing(session.record, session.id)
    if stored and _is_current(session, slots, stored):
        return stored
    if not session.exists:
        return _from_history(session)
    catch_up_if_writable(session)
    current = _made(session, slots, stored)
    try:
        with session.record.writing():
            # A session from before there was history, whose transcript is gone, has its story in the audit log alone.
            if not session.row.history_changes and not files.size(session.transcript):
                audit.add_history(session.project, session.id, _logged_parts(session))
            _save(session, current)
    except (OSError, HarnessError):
        pass  # in a sandbox, reading must still work
    return current


def keep(session: Session, slots: Slots, sections: Sections | None = None) -> None:
    """Save the listing of a session that has caught up. `sections` are its scratchpad's, if the caller has them."""
    _save(session, _made(session, slots, sessions.listing(session.record, session.id), sections))


def outdated_ids(project: Project, slots: Slots) -> list[str]:
    """Return the sessions that `row` would have to read."""
    record = records.of(project)
    stored = {session_id: sessions.listing(record, session_id) for session_id in sessions.listed_ids(record)}
    return [each for each, found in stored.items() if not (found and _is_current(Session(project, each), slots, found))]


def parts(session: Session) -> "list[Part]":
    """Return what was said and done: the session's history, or else the little that its audit log holds."""
    from harness.history import reading

    return reading.read(session.project, session.id) or reading.completed(_logged_parts(session))


def _is_current(session: Session, slots: Slots, stored: Listing) -> bool:
    return not session.exists or (stored["basis"] == _basis(session, slots) and not has_unread(session.row))


def _basis(session: Session, slots: Slots) -> str:
    return sessions.listing_basis(session.row.written_at, slots["marker_prefix"])


def _save(session: Session, listing: Listing) -> None:
    with session.record.writing():
        if not sessions.is_forgotten(session.record, session.id):
            sessions.save_listing(session.record, listing)


def _made(session: Session, slots: Slots, earlier: Listing | None, sections: Sections | None = None) -> Listing:
    """The `earlier` one stands if just the story was left, and the transcript cannot bring back the rest."""
    summary = session.summary
    has_begun = summary["prompts"] or summary["calls"] or (summary["started"] and files.size(session.transcript))
    if earlier and earlier["overview"]["started"] and not has_begun:
        return earlier
    sections = sections or scratchpad.sections(session, summary)
    edited = [session.relative(path) for path in reversed(summary["edited"])]
    branches = summary["branches"] + [stay.branch for stay in sessions.stays(session.record, session.id) if stay.branch]
    former = []
    if earlier:
        branches = earlier["branches"] + branches  # the summary holds only the latest
        edited = earlier["files"] + edited
        before = earlier["overview"]  # it may have started again since, under the same id, with a new transcript
        former = [before] if before["started"] and summary["started"] > before["updated"] else earlier["former"]
    shown = _overview(session, slots, sections)
    is_at_home = session.host in hosts.NAMES and session.transcript.startswith(hosts.facts(session.host).home())
    return {
        "overview": _joined(former[0], shown) if former else shown,
        "former": former,
        "branches": list(dict.fromkeys(branches)),
        "files": list(dict.fromkeys(_edits_in_history(session) or edited)),
        "scratchpad": sections,
        "folder": summary["first_cwd"],
        "resumable": session.row.seen_by_hooks or is_at_home,  # one that was imported from elsewhere is only a copy
        "basis": _basis(session, slots),
    }


def _edits_in_history(session: Session) -> list[str]:
    return [part["text"] for part in steps.parts(session.record, session.id, "edit")]


def _from_history(session: Session) -> Listing:
    """Return the listing of a session of which history alone is kept."""
    said = parts(session)
    times = [part["ts"] for part in said]
    shown = filled(Overview, {"id": session.id, "host": session.host, "confidence": ESTIMATED})
    shown["started"] = min(times, default=None)
    shown["updated"] = max(times, default=clock.stamp(session.last_active))
    shown["title"] = one_line(next((part["text"] for part in said if part["kind"] == "prompt"), ""), _TITLE_LIMIT)
    return {**filled(Listing), "overview": shown, "files": list(dict.fromkeys(_edits_in_history(session)))}


def _logged_parts(session: Session) -> list[StoredPart]:
    return [part for step in audit.steps(session) for part in audit.parts_of(step, session.relative)]


# A session in a few facts, for listings.


def spend(summary: Summary) -> tuple[int, str]:
    """Return all tokens sent and received, with the label of the figure."""
    if summary["spent"]:
        return summary["spent"], REAL
    return tokens_of_characters(summary["chars"]), ESTIMATED


def overview_of(session: Session, slots: Slots) -> Overview:
    return _overview(session, slots, scratchpad.sections(session, catch_up_if_writable(session)))


def _overview(session: Session, slots: Slots, sections: Sections) -> Overview:
    summary = session.summary
    spent, label = spend(summary)
    is_split = spent > 0 and summary["spent_input"] + summary["spent_cache"] + summary["spent_output"] == spent
    return {
        "id": session.id,
        "host": session.host,
        "model": session.model or None,
        "branch": session.branch or None,
        "started": summary["started"] or None,
        "updated": summary["updated"] or clock.stamp(session.last_active),
        "title": scratchpad.title(session, summary),
        "objective": " ".join(sections["objective"]),
        "calls": summary["calls"],
        "tokens": spent,
        "tokens_input": summary["spent_input"] if is_split else None,
        "tokens_cache": summary["spent_cache"] if is_split else None,
        "tokens_output": summary["spent_output"] if is_split else None,
        "confidence": label,
        "at_least": summary["partial_counts"] > 0,
        "compactions": summary["compactions"],
        "marker": marker_of(summary, slots["marker_prefix"]),
    }


def _joined(former: Overview, latest: Overview) -> Overview:
    """Return one overview of a session that has had two transcripts."""
    both = latest.copy()
    both["started"] = former["started"]
    both["title"] = latest["title"] or former["title"]
    both["at_least"] = latest["at_least"] or former["at_least"]
    for count in ("calls", "tokens", "compactions"):
        both[count] += former[count]
    is_split = all(each["tokens_input"] is not None or not each["tokens"] for each in (former, latest))
    for share in ("tokens_input", "tokens_cache", "tokens_output"):
        both[share] = (former[share] or 0) + (latest[share] or 0) if is_split else None
    if former["confidence"] == ESTIMATED or not latest["tokens"]:
        both["confidence"] = former["confidence"]
    return both


def marker_of(summary: Summary, prefix: str = DEFAULT_MARKER_PREFIX) -> str:
    """Return the skill-load marker. It holds names that the stream of steps has already checked, and nothing else."""
    halves = [",".join(summary["skills"])] if summary["skills"] else []
    if docs := summary["docs"]:
        more = f" +{len(docs) - _MOST_DOCS} more" if len(docs) > _MOST_DOCS else ""
        halves.append(f"docs: {','.join(docs[:_MOST_DOCS])}{more}")
    return f"[{prefix}: {' | '.join(halves)}]" if halves else ""
