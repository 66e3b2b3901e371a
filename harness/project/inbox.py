"""Where a sandboxed command leaves a write that the main checkout will not take. The next hook takes it in."""

from __future__ import annotations

import os
import time

from harness.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.base.shapes import Json
    from harness.project.paths import Project
    from harness.project.shapes import Parcel, ParcelKind


def write_or_leave(project: Project, write: Callable[[], object], kind: ParcelKind, parcel: Parcel) -> None:
    """Call `write`. If it fails in a worktree, leave the parcel instead."""
    try:
        write()
    except OSError:
        if project.root == project.personal_root:
            raise
        leave(project, kind, parcel)


def leave(project: Project, kind: ParcelKind, parcel: Parcel) -> None:
    name = f"{time.time_ns()}-{os.urandom(4).hex()}.{kind}"
    files.write_json(project.committed(f"inbox/{name}"), parcel)


def pending(project: Project, kind: str = "") -> list[tuple[str, Json]]:
    """Return each parcel with its path, oldest first. They are raw rows, since the agent can write them too."""
    folder = project.committed("inbox")
    paths = [f"{folder}/{name}" for name in files.names(folder) if name.endswith(kind)]
    return [(path, files.read_json(path)) for path in paths]
