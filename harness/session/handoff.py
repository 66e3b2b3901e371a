"""A snapshot in the words of the agent or the person, filled in from the session and from git."""

from harness.base import clock
from harness.memory import entries, store, writer
from harness.memory.shapes import Settled, Snapshot, TouchedFile
from harness.project import git, inbox
from harness.project.paths import Project
from harness.project.shapes import Slots, SnapshotParcel
from harness.session import notes, snapshots
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session
from harness.session.shapes import Handoff, Sections

_MOST_FILES = 60


def write(memory: store.Memory, session: Session | None, slots: Slots, told: Handoff) -> Snapshot:
    project = memory.project
    if session:
        fields = snapshots.of_session(memory, session, catch_up_if_writable(session), slots)
    else:
        fields = snapshots.of_place(memory, project.branch)
    stated: list[Settled] = [{"id": f"d-{at:03d}", "rule": rule} for at, rule in enumerate(told["decisions"], 1)]
    problems = told["problems"] + [problem["what"] for problem in fields["open_problems"]]
    fields["focus"] = told["focus"]
    fields["next_intent"] = told["next"]
    fields["decisions"] = stated + fields["decisions"]
    fields["open_problems"] = snapshots.as_problems(list(dict.fromkeys(problems)))
    fields["files_touched"] = _files(project, told["files"], fields["files_touched"])
    fields["feature"] = project.feature
    fields["branch"] = project.branch
    fields["source"] = "handoff"
    entry = entries.snapshot(fields)
    writer.save(project, [entry])
    if session:
        _tell_session(session, told)
    return entry


def _files(project: Project, named: list[str], edited: list[TouchedFile]) -> list[TouchedFile]:
    why = dict.fromkeys(named, "named in the handoff")
    for file in edited:
        why.setdefault(file["path"], file["why"])
    for path in _uncommitted(project):
        why.setdefault(path, "not committed")
    return [{"path": path, "why": why[path]} for path in list(why)[: _MOST_FILES + len(named)]]


def _uncommitted(project: Project) -> list[str]:
    if git.has_commit(project.root):
        changed = git.paths(project.root, "diff", "--name-only", "--relative", "--no-ext-diff", "HEAD")
    else:
        changed = git.paths(project.root, "ls-files", "--cached")
    return changed + git.paths(project.root, "ls-files", "--others", "--exclude-standard")


def _tell_session(session: Session, told: Handoff) -> None:
    sections: Sections = {"objective": [told["focus"]], "next": [told["next"]]}
    if told["problems"]:
        sections["blockers"] = told["problems"]
    notes.write(session, sections)
    now = clock.now()
    parcel: SnapshotParcel = {"session": session.id, "ts": now}
    inbox.write_or_leave(session.project, lambda: session.mark_snapshot(now), "snapshot", parcel)
