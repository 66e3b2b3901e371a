"""What each session is doing now, and which live ones work on the same file. It is worked out when asked."""

import time
from typing import Literal, TypedDict

from harness import hosts
from harness.base import clock, files, fingerprint
from harness.hosts.events import Doing
from harness.project import Project, say
from harness.session import PERMISSION, STOPPED, Session
from harness.store import record as records
from harness.store import sessions, steps
from harness.store.sessions import Listing, Overview

QUIET_SPELL = 30 * 60  # seconds after which a session whose host gives no sign of life counts as ended
_LONGEST_SILENCE = 7 * clock.DAY  # process ids are used again, so no sign of life is believed for longer
_CHANGED = "changed-"  # with a path's fingerprint, it holds the file's time from before the session's first edit


class State(TypedDict):
    state: Literal["working", "waiting", "ended"]
    waiting_for: Literal["permission", "question", "prompt"] | None
    waiting_on: str | None  # the call that needs the permission, or the question, also one that an answer ends on


class ListedSession(Overview, State):
    """A row of `harness sessions`."""

    worktree: str | None  # of a session that no hook saw, the folder where it began


def live(project: Project) -> dict[str, Doing]:
    """Return what each session that has not ended is doing, by its id."""
    recent = sessions.working_ids(records.of(project), time.time() - _LONGEST_SILENCE)
    return {each: doing for each in recent if (doing := _doing(Session(project, each)))}


def listed(project: Project, listing: Listing, doing: Doing | None) -> ListedSession:
    session = Session(project, listing["overview"]["id"])
    worktree = session.row.root or listing["folder"] or None
    return {**listing["overview"], **_state(session, doing), "worktree": worktree}


def rank(shown: ListedSession) -> tuple[bool, str]:
    """The highest is listed first."""
    return shown["state"] != "ended", shown["updated"]


def _doing(session: Session) -> Doing | None:
    """Return None for a session that has ended. What its host shows goes first: no hook marks an Esc or an answer."""
    turn = session.row.turn
    if turn.get("ended") or not session.row.seen_by_hooks or session.host not in hosts.NAMES:
        return None
    sign = hosts.program(session.host).sign_of_life(session.id, session.transcript, session.flag_text(PERMISSION))
    is_in_a_sandbox = not session.record.is_writable  # from which no other process can be seen
    is_open = sign.is_open
    if is_open is None or (is_in_a_sandbox and not is_open):
        is_open = time.time() - max(session.last_active, files.modified(session.transcript)) < QUIET_SPELL
    if not is_open:
        return None
    return sign.doing or ("prompt" if session.flag_text(STOPPED) == turn.get("ts", "") else "work")


def _state(session: Session, doing: Doing | None) -> State:
    if doing is None or doing == "work":
        return {"state": "working" if doing else "ended", "waiting_for": None, "waiting_on": None}
    if doing == "permission":  # a host asks for it right after PreToolUse
        latest = steps.calls(session.record, steps.CallFilter(session.id, since=session.turn["ts"]), limit=1)
        text = "".join(f"{call['tool']} {call['summary']}".strip() for call in latest)
    else:
        from harness.session.catch_up import catch_up_if_writable

        answer = catch_up_if_writable(session)["answer"]
        asked = answer["question"] or (answer["text"] if doing == "question" else "")
        text = asked if answer["ts"] >= session.turn["ts"] else ""
    return {"state": "waiting", "waiting_for": doing, "waiting_on": text or None}


# Two live sessions in one checkout.


def note_edits(session: Session, paths: list[str]) -> None:
    """Call it before the edit. The transcript tells of an edit only when the turn is over."""
    for path in paths:
        flag = _CHANGED + fingerprint(path)
        session.set_flag(flag, session.flag_text(flag) or str(files.modified(path)))


def notice_of_others(session: Session, paths: list[str], edits: list[str], agent: str) -> str:
    """Return what to tell a session, once, of each file that another live one has changed and not committed."""
    lines = []
    for path in paths:
        flag = _CHANGED + fingerprint(path)
        for other_id in sessions.flagged(session.record, flag, since=time.time() - _LONGEST_SILENCE):
            other = Session(session.project, other_id)
            told = f"told-of-{fingerprint(agent + other_id + path)}"
            if other_id == session.id or session.has(told) or not _doing(other):
                continue
            if not _is_uncommitted(other, flag, path):
                if path in edits:  # or this edit would pass for the other's
                    other.release(flag)
            elif session.claim(told):
                lines.append(_notice(other, path))
    return "\n".join(lines)


def _is_uncommitted(other: Session, flag: str, path: str) -> bool:
    from harness.project import git

    if str(files.modified(path)) == other.flag_text(flag):  # its edit was refused, or failed
        return False
    root = other.project.root
    only_it = ("--", f":(literal){path}")
    # A plain status would take the index's lock, and could make the other's commit fail.
    if not git.attempt(root, "--no-optional-locks", "status", "--porcelain", *only_it).stdout:
        return False
    committed_at = git.attempt(root, "log", "-1", "--format=%ct", *only_it).stdout
    return int(committed_at or 0) < int(other.flag_time(flag))


def _notice(other: Session, path: str) -> str:
    from harness.memory.entries import quoted
    from harness.session import scratchpad

    title = quoted(scratchpad.title(other, other.summary), 80)
    shown = quoted(other.project.relative(path), 200)
    return say("hints.changed-by-another", path=shown, title=title, id=other.id[-8:])
