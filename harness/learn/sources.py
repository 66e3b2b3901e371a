"""Where signals come from: a session's record, memory, and git's history."""

import re
from collections.abc import Sequence

from harness.base import clock
from harness.base.steps import CallStep, Step, UndoStep
from harness.learn import contexts
from harness.learn.shapes import Shape
from harness.learn.signals import NO_SESSION, Sighting
from harness.memory import entries
from harness.memory.reader import Memory
from harness.memory.shapes import Entry
from harness.project import Project, git
from harness.session import Session, audit
from harness.shell.steps import digest

Commits = Sequence[tuple[Session, CallStep]]
"""The calls in which agents committed."""

_COMMIT_SECONDS = 600


def feature_of(session: Session) -> str | None:
    return session.project.feature_of(session.branch)


def overrides(session: Session, steps: Sequence[Step] | None = None) -> list[Sighting]:
    """Return what the person refused or undid, among these steps or else in the whole session."""
    if steps is None:
        steps = audit.corrections(session)
    found = []
    for step in steps:
        if step["kind"] == "undo" or (step["kind"] == "call" and step["outcome"] == "refused"):
            found += _sightings_of_override(session, step)
    return found


def _sightings_of_override(session: Session, step: CallStep | UndoStep) -> list[Sighting]:
    origin = f"{session.id} {step['ts']}"
    if step["kind"] == "call" and step["id"]:
        origin = step["id"]  # alone, because a forked session repeats its parent's calls
    feature = feature_of(session)
    shapes = contexts.of_call(session, step)
    return [Sighting("override", origin, step["ts"], session.id, feature, shape) for shape in shapes]


def regrets_in_memory(memory: Memory) -> list[Sighting]:
    """Return the files of standing failures, and of decisions that were superseded."""
    return _regrets(memory, memory.entries)


def supersessions(memory: Memory) -> list[Sighting]:
    """Return those regrets that only say that a decision was superseded."""
    return _regrets(memory, [entry for entry in memory.entries if entry["kind"] == "decision"])


def _regrets(memory: Memory, among: list[Entry]) -> list[Sighting]:
    by_id = {entry["id"]: entry for entry in memory.entries}
    found = []
    for entry in among:
        occasion = _occasion_of_regret(entry, by_id)
        if occasion is None:
            continue
        session_id = entries.session_of(occasion) or NO_SESSION
        for shape in contexts.of_files(memory.project, entries.listed(entry, "files")):
            found.append(Sighting("regret", entry["id"], occasion["ts"], session_id, entry["feature"], shape))
    return found


def _occasion_of_regret(entry: Entry, by_id: dict[str, Entry]) -> Entry | None:
    """Return the entry that tells when this one was regretted, if it was."""
    if entry["kind"] == "failure" and "retired" not in entry:
        return entry
    if entry["kind"] == "decision" and "superseded_by" in entry and entry["superseded_by"]:
        return by_id.get(entry["superseded_by"], entry)
    return None


def reverts(project: Project, commits: Commits) -> list[Sighting]:
    """Return the files of the agents' commits that were reverted."""
    if not commits:
        return []
    found = []
    for sha, reverted_at in _reverted_commits(project):
        session = _committer(project, sha, commits)
        if session is None:
            continue
        paths = git.paths(project.root, "show", "--name-only", "--relative", "--format=", sha)
        for shape in contexts.of_files(project, paths):
            found.append(Sighting("regret", sha, reverted_at, session.id, feature_of(session), shape))
    return found


def _reverted_commits(project: Project) -> list[tuple[str, str]]:
    """Return each one's hash, and the time of its revert."""
    log = git.attempt(project.root, "log", "--all", "--grep=This reverts commit", "--format=%ct %B%x00").stdout
    found = []
    for record in log.split("\0"):
        seconds, _, message = record.strip().partition(" ")
        for sha in re.findall(r"This reverts commit ([0-9a-f]{7,64})", message):
            found.append((sha, clock.stamp(int(seconds))))
    return found


def _committer(project: Project, sha: str, commits: Commits) -> Session | None:
    """Find the session by the hash, or by title and time: a quiet commit prints no hash, and a rebase changes it."""
    shown = git.attempt(project.root, "show", "--no-patch", "--format=%at %B", sha).stdout
    if not shown:  # this clone lacks the commit
        return None
    authored, _, message = shown.partition(" ")
    title = digest(message.partition("\n")[0])
    for session, call in commits:
        if call["commit"] and sha.startswith(call["commit"]):
            return session
        called = clock.to_seconds(call["ts"]) or 0
        if call["commit_title"] == title and abs(called - int(authored)) < _COMMIT_SECONDS:
            return session
    return None


def memory_ref(project: Project, session_id: str | None, entry: Entry) -> Sighting:
    """Return the sighting of a recalled entry, which counts once a session."""
    session = session_id or NO_SESSION
    shape: Shape = {"kind": "entry", "subject": entry["id"]}
    return Sighting("memory-ref", session, clock.now(), session, project.feature, shape)
