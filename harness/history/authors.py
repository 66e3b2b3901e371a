"""Which sessions wrote the lines of a change. The same hash is not enough: people and sessions repeat common lines."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness.base import clock
from harness.base.redact import redacted_line
from harness.history import changes
from harness.history.changes import Change, Commit, File
from harness.project import Project
from harness.store import record as records
from harness.store import steps
from harness.store.steps import Edit

_SECONDS_TO_COMMIT = 600  # between a call and its commit: the line may run the tests too, or wait for the person's yes
_DAYS_UNDER_ANOTHER_NAME = 30
_TELLING = 3  # so many lines that are new to a file are no chance


class Author(NamedTuple):
    """A session's part in one change."""

    session: str
    change: Change
    lines: int  # of those asked about
    ts: str  # of the edit that wrote most of them, or else of the commit
    call: str
    path: str
    committed: bool


class _Claim(NamedTuple):
    edit: Edit
    places: list[int]
    is_fresh: bool  # it was made since the commit before
    is_intact: bool  # nearly all of its lines are in the file


def of(project: Project, change: Change) -> list[Author]:
    """Return the sessions that wrote lines of the change or committed it, by how many lines."""
    committers = _committers(project, change.commit) if change.commit else {}
    edits = _edits_before(project, change, committers)
    written: Counter[tuple[str, str, str, str]] = Counter()
    for file in change.files:
        written.update((edit.session, edit.ts, edit.call, file.path) for edit in _writers(project, change, file, edits))
    authors = {session: Author(session, change, 0, ts, "", "", True) for session, ts in committers.items()}
    for (session, ts, call, path), count in reversed(written.most_common()):
        so_far = authors[session].lines if session in authors else 0
        authors[session] = Author(session, change, so_far + count, ts, call, path, session in committers)
    return sorted(authors.values(), key=lambda author: (author.lines, author.committed), reverse=True)


def _committers(project: Project, commit: Commit) -> dict[str, str]:
    """Return when each session made a commit of this title at this time. A rebase changes neither."""
    around = (clock.stamp(commit.authored + seconds) for seconds in (-_SECONDS_TO_COMMIT, _SECONDS_TO_COMMIT))
    made = steps.commits(records.of(project), *around)
    titles = [(row, redacted_line(row["text"].partition("\n\n")[0], 200)) for row in made]
    return {row["session"]: row["ts"] for row, title in titles if title == commit.title}


def _edits_before(project: Project, change: Change, committers: dict[str, str]) -> list[Edit]:
    """Return the edits that have any of the lines."""
    end = change.commit.committed + 1 if change.commit else clock.to_seconds(clock.now()) or 0
    until = max([clock.stamp(end), *committers.values()])  # a call that writes and commits may be dated by its end
    names = [os.path.basename(path) for file in change.files for path in (file.path, file.old_path)]
    has_new_file = any(not file.old_path for file in change.files)
    since = clock.stamp(end - _DAYS_UNDER_ANOTHER_NAME * clock.DAY) if has_new_file else until
    wanted = {file.lines[at] for file in change.files for at in file.asked}
    found = steps.edits(records.of(project), ["", *names], since, until)
    return [edit for edit in found if not wanted.isdisjoint(edit.hashes)]


def _writers(project: Project, change: Change, file: File, edits: list[Edit]) -> Iterator[Edit]:
    """Yield the edit behind each line that has one. Of equals it is the first, since a rewrite repeats its lines."""
    claims = list(_claims(project, change, file, edits)) if file.asked else []
    claims.sort(key=lambda claim: (not claim.is_fresh, not claim.is_intact, claim.edit.ts))
    taken: set[int] = set()
    for claim in claims:
        yield from (claim.edit for at in claim.places if at not in taken)
        taken.update(claim.places)


def _claims(project: Project, change: Change, file: File, edits: list[Edit]) -> Iterator[_Claim]:
    present = set(file.lines)
    added = Counter(line for at, line in enumerate(file.lines) if line and at not in file.kept)
    new = added.keys() - set(file.old_lines)
    start = clock.stamp(change.parent.committed) if change.parent else ""
    for edit in edits:
        is_of_the_file = _is_same(edit.path, file.path) or _is_same(edit.path, file.old_path)
        if edit.path and file.old_path and not is_of_the_file:
            continue
        own = Counter(edit.hashes)
        is_fresh = edit.ts >= start
        telling = len(new & own.keys())
        share = len(present & own.keys()) / len(own)
        if is_of_the_file:
            holds = telling >= _TELLING or (telling and is_fresh) or (share >= 0.5 and (telling or is_fresh))
        elif edit.path:  # it may have been moved here before it was ever committed
            holds = telling >= min(_TELLING, len(new)) and share >= 0.5 and _is_gone(project, change, edit.path)
        else:
            holds = telling >= min(_TELLING, len(new)) > 0 and is_fresh
        if holds:
            places = [at for at in file.asked if _wrote(own, added, file, at)]
            yield _Claim(edit, places, is_fresh, is_intact=share >= 0.8)


def _wrote(own: Counter[str], added: Counter[str], file: File, at: int) -> bool:
    """A line that was added more often than the edit wrote it is the edit's only beside another of its lines."""
    line = file.lines[at]
    if own[line] >= added[line] or not own[line]:
        return bool(own[line])
    before = next(filter(None, reversed(file.lines[max(at - 10, 0) : at])), "")
    after = next(filter(None, file.lines[at + 1 : at + 11]), "")
    return before in own or after in own


def _is_same(edited: str, path: str) -> bool:
    """A session may have worked in another checkout, or in a subfolder of one that is gone."""
    return bool(edited and path) and (f"/{edited}".endswith(f"/{path}") or path.endswith(f"/{edited}"))


def _is_gone(project: Project, change: Change, edited: str) -> bool:
    """If the edited file is there, or was committed, someone else has copied its lines."""
    commits = filter(None, (change.commit, change.parent))
    if any(_is_same(edited, path) for commit in commits for path in changes.paths_in(project, commit)):
        return False
    return bool(change.commit) or os.path.isabs(edited) or not os.path.lexists(f"{project.root}/{edited}")
