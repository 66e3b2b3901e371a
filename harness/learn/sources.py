"""Where signals come from: a session's record, memory, and git's history."""

import re

from harness.base import clock
from harness.base.shapes import Json
from harness.learn import contexts
from harness.learn.signals import NO_SESSION, Sighting
from harness.memory import entries
from harness.memory.store import Memory
from harness.project import git
from harness.project.paths import Project
from harness.session import audit
from harness.session.folder import Session
from harness.shell.steps import digest

_COMMIT_SECONDS = 600


def feature_of(session: Session) -> str | None:
    return session.project.feature_of(session.read("session").get("branch") or "")


def overrides(session: Session, steps: list[Json] | None = None) -> list[Sighting]:
    feature = feature_of(session)
    return [
        # A call's id alone is the origin, because a forked session repeats its parent's calls.
        Sighting("override", step.get("id") or f"{session.id} {step['ts']}", step["ts"], session.id, feature, shape)
        for step in (audit.steps(session) if steps is None else steps)
        if step.get("outcome") == "refused" or step.get("kind") == "undo"
        for shape in contexts.of_call(session, step)
    ]


def regrets_in_memory(memory: Memory) -> list[Sighting]:
    by_id, found = {entry["id"]: entry for entry in memory.entries}, []
    for entry in memory.entries:
        if entry["kind"] == "failure" and "retired" not in entry:
            occasion = entry
        elif entry["kind"] == "decision" and entry.get("superseded_by"):
            occasion = by_id.get(entry["superseded_by"], entry)
        else:
            continue
        session, feature = str(occasion.get("session") or NO_SESSION), entry.get("feature")
        shapes = contexts.of_files(memory.project, entries.listed(entry, "files"))
        found += [Sighting("regret", entry["id"], occasion["ts"], session, feature, shape) for shape in shapes]
    return found


def reverts(project: Project, commits: list[tuple[Session, Json]]) -> list[Sighting]:
    """`commits` are the calls in which agents committed."""
    log = git.attempt(project.root, "log", "--all", "--grep=This reverts commit", "--format=%ct %B%x00").stdout
    found = []
    for message in log.split("\0") if commits else ():
        for sha in re.findall(r"This reverts commit ([0-9a-f]{7,64})", message):
            if session := _committer(project, sha, commits):
                paths = git.paths(project.root, "show", "--name-only", "--relative", "--format=", sha)
                ts, shapes = clock.stamp(int(message.split()[0])), contexts.of_files(project, paths)
                found += [Sighting("regret", sha, ts, session.id, feature_of(session), shape) for shape in shapes]
    return found


def _committer(project: Project, sha: str, commits: list[tuple[Session, Json]]) -> Session | None:
    """By the hash, or by title and time: a quiet commit prints no hash, and a rebase changes it."""
    authored, _, message = git.attempt(project.root, "show", "--no-patch", "--format=%at %B", sha).stdout.partition(" ")
    for session, call in commits:
        is_near = authored and abs((clock.to_seconds(call["ts"]) or 0) - int(authored)) < _COMMIT_SECONDS
        if sha.startswith(call.get("commit", "-")) or (
            is_near and call.get("commit_title") == digest(message.partition("\n")[0])
        ):
            return session
    return None


def memory_ref(project: Project, session_id: str | None, entry: Json) -> Sighting:
    session, shape = session_id or NO_SESSION, {"kind": "entry", "subject": entry["id"]}
    return Sighting("memory-ref", session, clock.now(), session, project.feature, shape)
