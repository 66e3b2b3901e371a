"""Snapshots: where a session's work stood, made from what is already known and with no model call."""

from collections.abc import Sequence

from harness.base import clock
from harness.base.locks import HOOK_PATIENCE
from harness.base.text import fingerprint, one_line
from harness.memory import entries, legacy, store, writer
from harness.memory.shapes import Entry, Problem, Settled, SnapshotFields
from harness.project.shapes import Slots
from harness.project.slots import wants
from harness.session import marker, notes, scratchpad
from harness.session.folder import Session
from harness.session.summary import Summary

_MOST_ITEMS = 20
_LOGS = ("decision-log", "checkpoint")  # the sources of CCC-MAGI's decisions


def of_place(memory: store.Memory, branch: str) -> SnapshotFields:
    """Return the fields that need no session."""
    feature = memory.project.feature_of(branch)
    point = legacy.checkpoint(memory.project, branch, feature)
    features = [name for name in (feature, point.get("feature")) if name]
    logged = [entry for entry in memory.live if entry["source"] in _LOGS and entry["feature"] in features]
    fields: SnapshotFields = {
        "feature": feature,
        "focus": "",
        "decisions": _as_rules(logged),
        "open_problems": [],
        "next_intent": "",
        "files_touched": [],
        "prev_session_id": _previous_id(memory, branch),
        "branch": branch,
    }
    if point:
        fields["checkpoint_stage"] = point.get("current_stage")
        fields["checkpoint"] = legacy.checkpoint_in_words(point)
    return fields


def of_session(memory: store.Memory, session: Session, summary: Summary, slots: Slots) -> SnapshotFields:
    pad = scratchpad.sections(session, summary)
    own = [entry for entry in memory.live if entry["kind"] == "decision" and entry.get("session") == session.id]
    fields = of_place(memory, session.branch)
    fields["focus"] = scratchpad.title(session, summary) or "Work with no stated objective"
    fields["decisions"] = _as_rules(own) + fields["decisions"]
    fields["open_problems"] = as_problems(pad["blockers"])
    fields["next_intent"] = scratchpad.next_intent(pad)
    fields["files_touched"] = [{"path": session.relative(path)[:300], "why": "edited"} for path in summary["edited"]]
    fields["objective"] = [line for line in pad["objective"] if line != fields["focus"]]
    fields["last_step"] = " ".join(pad["last"][:1])
    fields["context"] = pad["context"]
    fields["session"] = session.id
    fields["host"] = session.host
    fields["marker"] = marker.of(summary, slots["marker_prefix"])
    return fields


def as_problems(texts: list[str]) -> list[Problem]:
    numbered = enumerate(texts[:_MOST_ITEMS], 1)
    return [{"id": f"p-{number:03d}", "what": text, "blocked_by": None} for number, text in numbered]


def write_automatic(session: Session, summary: Summary, slots: Slots, source: str) -> None:
    """Save a snapshot, unless they are switched off. The same event delivered twice writes one."""
    if not wants(slots, "snapshots"):
        return
    occasion = f"{source} {summary} {notes.last_written(session)} {session.epoch}"
    flag = f"snapshot-{fingerprint(occasion)}"
    if not session.claim(flag):
        return
    try:
        memory = store.Memory(session.project, slots["archive_after_days"])
        fields = of_session(memory, session, summary, slots)
        fields["source"] = source
        writer.save_personal(session.project, [entries.snapshot(fields)], HOOK_PATIENCE)
    except BaseException:
        session.release(flag)
        raise
    session.mark_snapshot(clock.now())


def _previous_id(memory: store.Memory, branch: str) -> str | None:
    earlier = [
        each for each in memory.live if each["kind"] == entries.SNAPSHOT and each.get("branch", branch) == branch
    ]
    return max(earlier, key=lambda entry: entry["ts"])["id"] if earlier else None


def _as_rules(decisions: Sequence[Entry]) -> list[Settled]:
    return [{"id": entry["id"], "rule": one_line(entries.headline(entry), 200)} for entry in decisions[-_MOST_ITEMS:]]
