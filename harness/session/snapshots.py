"""Snapshots: where a session's work stood, made from what is already known and with no model call."""

from __future__ import annotations

from harness.base import clock
from harness.base.locks import HOOK_PATIENCE
from harness.base.text import fingerprint, one_line
from harness.memory import entries, legacy, store, writer
from harness.session import marker, notes, scratchpad

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.shapes import Slots
    from harness.session.folder import Session
    from harness.session.shapes import Summary

_MOST_ITEMS = 20


def of_place(memory: store.Memory, branch: str) -> Json:
    """The fields that need no session."""
    feature = memory.project.feature_of(branch)
    point = legacy.checkpoint(memory.project, branch, feature)
    features = [name for name in (feature, point.get("feature")) if name]
    live = memory.live
    logged = [
        entry
        for entry in live
        if entry.get("source") in ("decision-log", "checkpoint") and entry.get("feature") in features
    ]
    earlier = [entry for entry in live if entry["kind"] == entries.SNAPSHOT and entry.get("branch", branch) == branch]
    fields: Json = {
        "feature": feature,
        "focus": "",
        "decisions": _as_rules(logged),
        "open_problems": [],
        "next_intent": "",
        "files_touched": [],
        "prev_session_id": max(earlier, key=lambda entry: str(entry["ts"]))["id"] if earlier else None,
        "branch": branch,
    }
    if point:
        fields |= {"checkpoint_stage": point.get("current_stage"), "checkpoint": legacy.checkpoint_in_words(point)}
    return fields


def of_session(memory: store.Memory, session: Session, summary: Summary, slots: Slots) -> Json:
    fields = of_place(memory, session.branch)
    pad = scratchpad.sections(session, summary)
    own = [entry for entry in memory.live if entry["kind"] == "decision" and entry.get("session") == session.id]
    touched = [session.relative(path)[:300] for path in summary["edited"]]
    return fields | {
        "focus": " ".join(pad["objective"]) or "Work with no stated objective",
        "decisions": _as_rules(own) + fields["decisions"],
        "open_problems": as_problems(pad["blockers"]),
        "next_intent": " ".join(pad["next"]),
        "files_touched": [{"path": path, "why": "edited"} for path in touched],
        "last_step": " ".join(pad["last"][:1]),
        "context": pad["context"],
        "session": session.id,
        "host": session.host,
        "marker": marker.of(summary, slots["marker_prefix"]),
    }


def as_problems(texts: list[str]) -> list[Json]:
    numbered = enumerate(texts[:_MOST_ITEMS], 1)
    return [{"id": f"p-{number:03d}", "what": text, "blocked_by": None} for number, text in numbered]


def _as_rules(decisions: list[Json]) -> list[Json]:
    return [{"id": entry["id"], "rule": one_line(entries.headline(entry), 200)} for entry in decisions[-_MOST_ITEMS:]]


def write_automatic(session: Session, summary: Summary, slots: Slots, source: str) -> None:
    """The same event delivered twice writes one."""
    if "snapshots" in slots["disable"]:
        return
    flag = f"snapshot-{fingerprint(f'{source} {summary} {notes.last_written(session)} {session.epoch}')}"
    if not session.claim(flag):
        return
    try:
        memory = store.Memory(session.project, slots["archive_after_days"])
        entry = entries.make(entries.SNAPSHOT, of_session(memory, session, summary, slots) | {"source": source})
        writer.save_personal(session.project, [entry], HOOK_PATIENCE)
    except BaseException:
        session.release(flag)
        raise
    session.mark_snapshot(clock.now())
