"""Noticing that the person put a file back as it was before the agent's turn."""

from __future__ import annotations

import os

from harness.base import clock, files, jsonl
from harness.base.text import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.session.folder import Session

_SAMPLE = 128 * 1024


def note_before(session: Session, paths: list[str]) -> None:
    """Before the turn's first edit of each file."""
    for path in paths[:20]:
        flag = f"before-{fingerprint(path)}"
        if not session.has(flag):
            session.claim(
                flag, files.encode({"path": path, "content": _content(path), "branch": session.project.branch})
            )


def note_turn_end(session: Session) -> None:
    """What the agent itself put back, or never changed, is left out."""
    if befores := _befores(session):
        changed = {path: content for path, content in befores.items() if _content(path) != content}
        session.update("turn", changed=changed, stopped=True)


def _befores(session: Session) -> dict[str, str]:
    """A switch of branch is no verdict on an edit."""
    rows = [files.read_json(session.flag_file(flag)) for flag in session.flags("before-")]
    return {row["path"]: row["content"] for row in rows if row.get("branch") == session.project.branch}


def _changed_without_stop(session: Session, befores: dict[str, str]) -> dict[str, str]:
    """After an interrupt nobody saw the files. The agent cannot have put back one that it edited just once."""
    from harness.session import audit

    since = session.read("turn").get("ts", "")
    calls = [step for step in audit.steps(session) if step.get("outcome") == "ok" and step["ts"] >= since]
    if any("change" in call["acts"] and not call.get("edits") for call in calls):
        return {}
    edits = [path for call in calls for path in call.get("edits", ())]
    by_tool = [path for call in calls if call["tool"] != "Bash" for path in call.get("edits", ())]
    return {path: content for path, content in befores.items() if edits.count(path) == 1 and path in by_tool}


def log_undone(session: Session) -> bool:
    turn, befores = session.read("turn"), _befores(session)
    changed = turn.get("changed", {}) if turn.get("stopped") or not befores else _changed_without_stop(session, befores)
    undone = [path for path, content in changed.items() if path in befores and _content(path) == content]
    if undone:
        jsonl.append(session.audit_log, [{"kind": "undo", "ts": clock.now(), "edits": undone}])
    for flag in session.flags("before-"):
        files.remove(session.flag_file(flag))
    return bool(undone)


def _content(path: str) -> str:
    if not os.path.isfile(path):
        return "absent"
    try:
        with open(path, "rb") as file:
            return f"{files.size(path)}:{fingerprint(file.read(_SAMPLE))}"
    except OSError:
        return "unreadable"
