"""Personal copies of shared lines. The shared file is the truth; a copy only shows a line to other branches."""

from harness.base import HarnessError, files, fingerprint, jsonl
from harness.memory import entries, places
from harness.memory.shapes import Entry, Row
from harness.memory.shared import files_of_branches
from harness.project import Project
from harness.project.slots import cached


def reconciled(project: Project, personal: list[Row], shared: list[Row]) -> list[Row]:
    """Return the personal and the shared rows together, with each copy replaced by what git has of it."""
    shared_ids = {row["id"] for row in shared}
    team_ids = shared_ids | {row["id"] for row in personal if entries.is_for_the_team(row)}
    own: list[Row] = []
    strays: list[Row] = []
    for row in personal:
        if not _is_copy(row, team_ids, shared_ids):
            own.append(row)
        elif row["id"] not in shared_ids:
            strays.append(row)
    surviving = [row for row in _surviving(project, strays) if row["id"] not in shared_ids]
    found = {row["id"] for row in surviving}
    lapsed = [as_lapsed(row) for row in strays if row["id"] not in found and row["kind"] != entries.RETIREMENT]
    return own + lapsed + surviving + _without_outdated_twins(shared, personal)


def as_lapsed(copy: Entry) -> Entry:
    return copy | {"retired": True, "lapsed": True}


def _is_copy(row: Row, team_ids: set[str], shared_ids: set[str]) -> bool:
    if row["kind"] == entries.RETIREMENT:  # older copies have no mark, so it is told from what they retire, and by what
        is_by_the_team = not row["by"] or str(row["by"]) in team_ids or "worktree" in row
        return is_by_the_team and str(row["retires"]).partition("@")[0] in team_ids
    # A personal note that git has too, as when its unsharing is reverted, yields like a copy.
    return "personal" in row and (entries.is_for_the_team(row) or row["id"] in shared_ids)


def _without_outdated_twins(shared: list[Row], personal: list[Row]) -> list[Row]:
    """A merge can keep a line beside its edit by hand. The one that still reads like its copy is the older."""
    lines = {entries.identity(row) for row in shared}
    if len(lines) == len({row["id"] for row in shared}):
        return shared
    copied = {entries.identity(row) for row in personal if entries.is_for_the_team(row)}
    edited = {line[:2] for line in lines - copied}
    outdated = {line for line in copied if line[:2] in edited}
    return [row for row in shared if entries.identity(row) not in outdated]


def _surviving(project: Project, strays: list[Row]) -> list[Row]:
    """Return what is left of the copies whose line is not here. Git runs only if they or the branches have changed."""

    def trace(_outdated: bytes) -> bytes:
        from harness.memory import tracing

        return files.encode({"rows": tracing.surviving(project, strays)})

    is_flagged = _flag(project, strays)
    if not strays:
        return []
    try:
        content = cached(project, "copies", files_of_branches(project), trace) if is_flagged else trace(b"")
    except HarnessError:  # git cannot tell, and nothing is dropped on a guess
        return strays
    return [entries.complete(row) for row in (jsonl.parse(content) or {}).get("rows", strays)]


def _flag(project: Project, strays: list[Row]) -> bool:
    """Bring the file up to date that tells caches of these copies. Return False if it cannot be written."""
    path = places.strays_flag(project)
    stamp = fingerprint(files.encode(strays)).encode()
    try:
        if not strays:
            files.remove(path)
        elif files.read_bytes(path) != stamp:
            files.replace(path, stamp)
    except (OSError, HarnessError):
        return False
    return True
