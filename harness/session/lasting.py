"""Each session's lasting row. It is kept outside the project, and so outlives the transcript and `git clean`."""

from harness import hosts
from harness.base import files
from harness.base.text import safe_name
from harness.history import recording
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.project.slots import wants
from harness.session import overview, scratchpad
from harness.session.folder import Session
from harness.session.shapes import Overview, Sections
from harness.session.story_shapes import Row
from harness.session.summary import Summary, branches_of

_FOLDER = "history/rows"
_SUFFIX = ".json"


def ids(project: Project) -> list[str]:
    return [name.removesuffix(_SUFFIX) for name in files.names(project.outside(_FOLDER))]


def read(project: Project, session_id: str) -> Row | None:
    """Return the row as it was last saved, or None if there is none or it is damaged."""
    stored = files.read_json(_path(project, session_id))
    expected = blank(session_id)
    stored = {"former": [], "branches": [], **stored}
    if any(type(stored.get(key)) is not type(value) for key, value in expected.items()):
        return None
    stored["overview"] = expected["overview"] | stored["overview"]
    return stored  # type: ignore[return-value]


def keep(session: Session, summary: Summary, slots: Slots, sections: Sections | None = None) -> None:
    """Save the row of a session that is running. `sections` are its scratchpad's, if the caller has them."""
    earlier = read(session.project, session.id)
    save(session.project, made(session, summary, slots, earlier, sections), slots)


def made(
    session: Session, summary: Summary, slots: Slots, earlier: Row | None, sections: Sections | None = None
) -> Row:
    """Return the session's row. The `earlier` one stands if the working folder was lost and cannot be rebuilt."""
    has_begun = summary["prompts"] or summary["calls"] or (summary["started"] and files.size(session.transcript))
    if earlier and not has_begun:
        return earlier
    sections = sections or scratchpad.sections(session, summary)
    edited = [session.relative(path) for path in reversed(summary["edited"])]
    inherited = [line for lines in session.context["inherited"].values() for line in lines]
    branches = branches_of(summary)
    if earlier:  # the working folder holds only the latest
        branches = earlier["branches"] + branches
        edited = earlier["files"] + edited
        inherited = earlier["inherited"] + inherited
    shown = overview.of_fold(session, summary, sections, slots)
    former = _former_life(summary, earlier) if earlier else []
    return {
        "overview": overview.joined(former[0], shown) if former else shown,
        "former": former,
        "branches": list(dict.fromkeys(branches)),
        "files": list(dict.fromkeys(edited)),
        "scratchpad": sections,
        "inherited": list(dict.fromkeys(inherited)),
        "folder": summary["first_cwd"],
        "transcript": session.transcript,
        "resumable": _is_the_hosts_own(session),
        "basis": "",
    }


def save(project: Project, row: Row, slots: Slots) -> None:
    """Write the row, unless history is off, the session was forgotten, or nothing has happened in it."""
    shown = row["overview"]
    if not wants(slots, "history") or not (shown["title"] or shown["calls"] or shown["started"]):
        return
    if not recording.is_forgotten(project, shown["id"]):
        write(project, row)


def write(project: Project, row: Row) -> None:
    files.write_json(_path(project, row["overview"]["id"]), row)


def remove(project: Project, session_id: str) -> None:
    files.remove(_path(project, session_id))


def blank(session_id: str) -> Row:
    return {
        "overview": overview.blank(session_id),
        "former": [],
        "branches": [],
        "files": [],
        "scratchpad": {},
        "inherited": [],
        "folder": "",
        "transcript": "",
        "resumable": False,
        "basis": "",
    }


def _former_life(summary: Summary, earlier: Row) -> list[Overview]:
    """Return what the session came to before it started again, under the same id, with a new transcript."""
    shown = earlier["overview"]
    is_anew = bool(shown["started"]) and summary["started"] > shown["updated"]
    return [shown] if is_anew else earlier["former"]


def _path(project: Project, session_id: str) -> str:
    return project.outside(f"{_FOLDER}/{safe_name(session_id)}{_SUFFIX}")


def _is_the_hosts_own(session: Session) -> bool:
    """Return whether the host knows the transcript. One that was imported from elsewhere is only a copy."""
    if session.seen_by_hooks:
        return True
    return session.host in hosts.NAMES and session.transcript.startswith(hosts.facts(session.host).home())
