"""Snapshots: where a session's work stood, made from what is already known and with no model call."""

from collections.abc import Sequence

from harness.base import clock, fingerprint, one_line
from harness.base.locks import HOOK_PATIENCE
from harness.memory import entries, legacy, reader, writer
from harness.memory.shapes import Entry, Problem, Settled, Snapshot, SnapshotFields, TouchedFile
from harness.project import Project, Slots, git, inbox
from harness.project.inbox import PendingSnapshot
from harness.project.slots import current, wants
from harness.session import Session, branches, listing, scratchpad, turns
from harness.session.catch_up import catch_up_if_writable
from harness.session.summary import Summary
from harness.store.sessions import Sections

_MOST_ITEMS = 20
_LOGS = ("decision-log", "checkpoint")  # the sources of CCC-MAGI's decisions
_MOST_FILES = 60


def _of_place(memory: reader.Memory, branch: str) -> SnapshotFields:
    """Return the fields that need no session."""
    feature = memory.project.feature_of(branch)
    point = legacy.checkpoint(memory.project, branch, feature)
    features = [name for name in (feature, point.get("feature")) if name]
    logged = [entry for entry in memory.live if entry["source"] in _LOGS and entry["feature"] in features]
    snapshots = [entry for entry in memory.live if entry["kind"] == entries.SNAPSHOT]
    earlier = [entry for entry in snapshots if entry.get("branch", branch) == branch]
    fields: SnapshotFields = {
        "feature": feature,
        "focus": "",
        "decisions": _as_rules(logged),
        "open_problems": [],
        "next_intent": "",
        "files_touched": [],
        "prev_session_id": max(earlier, key=lambda entry: entry["ts"])["id"] if earlier else None,
        "branch": branch,
    }
    if point:
        fields["checkpoint_stage"] = point.get("current_stage")
        fields["checkpoint"] = legacy.checkpoint_in_words(point)
    return fields


def of_session(memory: reader.Memory, session: Session, summary: Summary, slots: Slots) -> SnapshotFields:
    pad = scratchpad.sections(session, summary)
    own = [entry for entry in memory.live if entry["kind"] == "decision" and entry.get("session") == session.id]
    fields = _of_place(memory, branches.worked_on(session)[0])
    fields["focus"] = scratchpad.title(session, summary) or "Work with no stated objective"
    fields["decisions"] = _as_rules(own) + fields["decisions"]
    fields["open_problems"] = _as_problems(pad["blockers"])
    fields["next_intent"] = scratchpad.next_intent(pad)
    fields["files_touched"] = [{"path": session.relative(path)[:300], "why": "edited"} for path in summary["edited"]]
    fields["objective"] = [line for line in pad["objective"] if line != fields["focus"]]
    fields["last_step"] = " ".join(pad["last"][:1])
    fields["context"] = pad["context"]
    fields["session"] = session.id
    fields["host"] = session.host
    fields["marker"] = listing.marker_of(summary, slots["marker_prefix"])
    return fields


def _as_problems(texts: list[str]) -> list[Problem]:
    numbered = enumerate(texts[:_MOST_ITEMS], 1)
    return [{"id": f"p-{number:03d}", "what": text, "blocked_by": None} for number, text in numbered]


def write_automatic(session: Session, summary: Summary, slots: Slots, source: str) -> None:
    """Save a snapshot, unless they are switched off. The same event delivered twice writes one."""
    if not wants(slots, "snapshots"):
        return
    occasion = f"{source} {summary} {turns.last_note_time(session)} {session.epoch}"
    flag = f"snapshot-{fingerprint(occasion)}"
    if not session.claim(flag):
        return
    try:
        memory = reader.Memory(session.project, slots["archive_after_days"])
        fields = of_session(memory, session, summary, slots)
        fields["source"] = source
        writer.save_personal(session.project, [entries.snapshot(fields)], HOOK_PATIENCE)
    except BaseException:
        session.release(flag)
        raise
    session.mark_snapshot(clock.now())


def _as_rules(decisions: Sequence[Entry]) -> list[Settled]:
    return [{"id": entry["id"], "rule": one_line(entries.headline(entry), 200)} for entry in decisions[-_MOST_ITEMS:]]


def write_handoff(
    memory: reader.Memory, session: Session | None, told: Sections, decisions: list[str], files: list[str]
) -> Snapshot:
    """Save a snapshot in the words of the agent or the person. `told` is what the session's scratchpad takes on."""
    project = memory.project
    if session:
        fields = of_session(memory, session, catch_up_if_writable(session), current(project))
    else:
        fields = _of_place(memory, project.branch)
    stated: list[Settled] = [{"id": f"d-{at:03d}", "rule": rule} for at, rule in enumerate(decisions, 1)]
    problems = told.get("blockers", []) + [problem["what"] for problem in fields["open_problems"]]
    fields["focus"] = told["objective"][0]
    fields["next_intent"] = told["next"][0]
    fields["decisions"] = stated + fields["decisions"]
    fields["open_problems"] = _as_problems(list(dict.fromkeys(problems)))
    fields["files_touched"] = _files(project, files, fields["files_touched"])
    fields["feature"] = project.feature
    fields["branch"] = project.branch
    fields["source"] = "handoff"
    entry = entries.snapshot(fields)
    writer.save(project, [entry])
    if session:
        now = turns.write_notes(session, told)
        branch = project.branch  # of the worktree that the command ran in, of which no hook may know
        pending: PendingSnapshot = {"session": session.id, "ts": now, "branch": branch}
        inbox.write_or_leave(project, lambda: session.mark_handoff(now, branch), "snapshot", pending)
    return entry


def _files(project: Project, named: list[str], edited: list[TouchedFile]) -> list[TouchedFile]:
    why = dict.fromkeys(named, "named in the handoff")
    for file in edited:
        why.setdefault(file["path"], file["why"])
    if git.has_commit(project.root):
        changed = git.paths(project.root, "diff", "--name-only", "--relative", "--no-ext-diff", "HEAD")
    else:
        changed = git.paths(project.root, "ls-files", "--cached")
    for path in changed + git.paths(project.root, "ls-files", "--others", "--exclude-standard"):
        why.setdefault(path, "not committed")
    return [{"path": path, "why": why[path]} for path in list(why)[: _MOST_FILES + len(named)]]
