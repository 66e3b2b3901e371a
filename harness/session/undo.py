"""Noticing that the person put a file back as it was before the agent's turn."""

import json
import os

from harness.base import clock, files, fingerprint, jsonl
from harness.base.steps import TOOK_EFFECT
from harness.session import Session, audit

_FLAG = "before-"
_SAMPLE = 128 * 1024
_MOST_FILES = 20


def note_before(session: Session, paths: list[str]) -> None:
    """Record each file as it is before the turn's first edit of it."""
    for path in paths[:_MOST_FILES]:
        flag = f"{_FLAG}{fingerprint(path)}"
        if not session.has(flag):
            before = {"path": path, "content": _content(path), "branch": session.project.branch}
            session.claim(flag, json.dumps(before))


def note_turn_end(session: Session) -> None:
    """Record the files that the turn changed. What the agent itself put back is left out."""
    if befores := _befores(session):
        session.note_changed_files({path: content for path, content in befores.items() if _content(path) != content})


def log_undone(session: Session) -> bool:
    """Log the files that are back as they were. Return whether there were any."""
    befores = _befores(session)
    undone = [path for path, content in _changed(session, befores).items() if _content(path) == content]
    if undone:
        audit.log_steps(session, [{"kind": "undo", "ts": clock.now(), "inherited": False, "edits": undone}])
    if session.flags(_FLAG):
        session.release_all(_FLAG)
    return bool(undone)


def _befores(session: Session) -> dict[str, str]:
    """A switch of branch is no verdict on an edit, so other branches' files are left out."""
    rows = [jsonl.parse(before) or {} for before in session.flags(_FLAG).values()]
    return {row["path"]: row["content"] for row in rows if row.get("branch") == session.project.branch}


def _changed(session: Session, befores: dict[str, str]) -> dict[str, str]:
    turn = session.turn
    if turn["stopped"] or not befores:
        return {path: content for path, content in turn["changed"].items() if path in befores}
    edited_once = _edited_once_by_tool(session, turn["ts"])
    return {path: content for path, content in befores.items() if path in edited_once}


def _edited_once_by_tool(session: Session, since: str) -> list[str]:
    """After an interrupt nobody saw the files. The agent cannot have put back one that it edited just once."""
    calls = [step for step in audit.steps(session, since) if step["kind"] == "call"]
    calls = [call for call in calls if call["outcome"] in TOOK_EFFECT]
    if any("change" in call["acts"] and not call["edits"] for call in calls):
        return []
    edits = [path for call in calls for path in call["edits"]]
    by_tool = [path for call in calls if not call["shell"] for path in call["edits"]]
    return [path for path in by_tool if edits.count(path) == 1]


def _content(path: str) -> str:
    if not os.path.isfile(path):
        return "absent"
    try:
        with open(path, "rb") as file:
            return f"{files.size(path)}:{fingerprint(file.read(_SAMPLE))}"
    except OSError:
        return "unreadable"
