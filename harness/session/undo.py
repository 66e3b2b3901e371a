"""Noticing that the person put a file back as it was before the agent's turn."""

from __future__ import annotations

import os

from harness import clock, files, jsonl
from harness.text import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.session.folder import Session

_SAMPLE = 128 * 1024


def note_before(session: Session, paths: list[str]) -> None:
    """Before the turn's first edit of each file."""
    for path in paths[:20]:
        flag = f"before-{fingerprint(path)}"
        if not session.has(flag):
            session.claim(flag, files.encode({"path": path, "content": _content(path)}))


def note_turn_end(session: Session) -> None:
    """What the agent itself put back, or never changed, is left out."""
    befores = [files.read_json(session.flag_file(flag)) for flag in session.flags("before-")]
    changed = {row["path"]: row["content"] for row in befores if row and _content(row["path"]) != row["content"]}
    if changed or session.read("turn").get("changed"):
        session.update("turn", changed=changed, changed_on=session.project.branch)


def log_undone(session: Session) -> bool:
    turn = session.read("turn")
    same_branch = turn.get("changed_on") == session.project.branch  # a switch of branch is no verdict on the edit
    undone = [path for path, content in turn.get("changed", {}).items() if same_branch and _content(path) == content]
    if undone:
        jsonl.append(session.audit_log, [{"kind": "undo", "ts": clock.now(), "edits": undone}])
    if turn.get("changed"):
        session.update("turn", changed={})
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
