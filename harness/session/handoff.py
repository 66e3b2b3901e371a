"""A snapshot in the words of the agent or the person, filled in from the session and from git."""

from harness.base import clock
from harness.base.shapes import Json
from harness.memory import entries, store, writer
from harness.project import git, inbox
from harness.project.shapes import Slots
from harness.session import notes, snapshots
from harness.session.catch_up import catch_up_if_writable
from harness.session.folder import Session
from harness.session.shapes import Handoff

_MOST_FILES = 60


def write(memory: store.Memory, session: Session | None, slots: Slots, told: Handoff) -> Json:
    """`told` holds `focus`, `next`, and the lists `decisions`, `problems` and `files`."""
    project = memory.project
    if session:
        fields = snapshots.of_session(memory, session, catch_up_if_writable(session), slots)
    else:
        fields = snapshots.of_place(memory, project.branch)
    changed = git.paths(project.root, "diff", "--name-only", "--relative", "--no-ext-diff", "HEAD")
    changed += git.paths(project.root, "ls-files", "--others", "--exclude-standard")
    why = dict.fromkeys(told["files"], "named in the handoff")
    for item in fields["files_touched"] + [{"path": path, "why": "not committed"} for path in changed]:
        why.setdefault(item["path"], item["why"])
    stated = [{"id": f"d-{number:03d}", "rule": rule} for number, rule in enumerate(told["decisions"], 1)]
    problems = list(dict.fromkeys(told["problems"] + entries.listed(fields, "open_problems", "what")))
    fields |= {
        "focus": told["focus"],
        "next_intent": told["next"],
        "decisions": stated + fields["decisions"],
        "open_problems": snapshots.as_problems(problems),
        "files_touched": [{"path": path, "why": why[path]} for path in list(why)[: _MOST_FILES + len(told["files"])]],
        "feature": project.feature,
        "branch": project.branch,
        "source": "handoff",
    }
    entry = entries.make(entries.SNAPSHOT, fields)
    writer.save(project, [entry])
    if session:
        blockers = {"blockers": told["problems"]} if told["problems"] else {}
        notes.write(session, {"objective": [told["focus"]], "next": [told["next"]], **blockers})
        now = clock.now()
        parcel = {"session": session.id, "ts": now}
        inbox.write_or_leave(project, lambda: session.mark_snapshot(now), "snapshot", parcel)
    return entry
