"""What a version of the committed file says. Merges by union can leave several lines for one note."""

import os

from harness.base import files, jsonl
from harness.memory import entries, places
from harness.memory.shapes import Row
from harness.project import Project


def parse(text: str) -> list[Row]:
    """Return the latest versions, without what was unshared and has come back with a merge."""
    rows = entries.completed(jsonl.rows_in(text))
    current = latest_versions([row for row in rows if "unshared" not in row])
    for removal in rows:
        if removal["kind"] == entries.RETIREMENT and "unshared" in removal:
            note_id = removal["retires"]
            current = [row for row in current if not is_part_of(row, note_id) or last_change(row) > removal["ts"]]
    return current


def read(project: Project) -> list[Row]:
    return parse(files.read_text(places.shared_file(project)))


def latest_versions(rows: list[Row]) -> list[Row]:
    """Return the rows without those that a later revision replaces."""
    revisions = sorted((row for row in rows if "revised" in row), key=last_change)
    if not revisions:
        return rows
    latest = {(row["id"], row["ts"]): row for row in revisions}
    return [row for row in rows if latest.get((row["id"], row["ts"]), row) is row]


def last_change(row: Row) -> str:
    return str(row.get("revised") or row["ts"])


def is_part_of(row: Row, note_id: str) -> bool:
    """Return whether the row is this note, or the retirement by which it supersedes another."""
    return row["id"] == note_id or (row["kind"] == entries.RETIREMENT and row["by"] == note_id)


# A clone's checkouts, and the files that change when its branches do. None of this runs git.


def checkouts_by_name(project: Project) -> dict[str, Project]:
    """Return the project in each checkout that still exists."""
    found = {"": Project(project.main), project.worktree_name: project}
    for name, top in project.worktree_tops().items():
        if os.path.isfile(f"{top}/.git"):
            found.setdefault(name, Project(top + project.subfolder))
    return found


def files_of_branches(project: Project) -> list[str]:
    """Return the paths that change with any branch or any checkout's shared file. Git renames a ref into its folder."""
    paths = [places.strays_flag(project)]
    for checkout in checkouts_by_name(project).values():
        paths.append(places.shared_file(checkout))
        if checkout.git_dir:
            paths += [f"{checkout.git_dir}/HEAD", f"{checkout.git_dir}/reftable"]
    if project.common_dir:
        paths += [f"{project.common_dir}/packed-refs", f"{project.common_dir}/reftable"]
        for refs in ("heads", "remotes"):
            paths += [folder for folder, _, _ in os.walk(f"{project.common_dir}/refs/{refs}")]
    return paths
