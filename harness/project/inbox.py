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


def write_or_leave(project: Project, write: Callable[[], object], kind: str, parcel: Json) -> None:
    try:
        write()
    except OSError:
        if project.root == project.main:
            raise
        leave(project, kind, parcel)


def leave(project: Project, kind: str, parcel: Json) -> None:
    files.write_json(project.committed(f"inbox/{time.time_ns()}-{os.urandom(4).hex()}.{kind}"), parcel)


def pending(project: Project, kind: str = "") -> list[tuple[str, Json]]:
    """Each parcel with its path, oldest first."""
    folder = project.committed("inbox")
    paths = [f"{folder}/{name}" for name in files.names(folder) if name.endswith(kind)]
    return [(path, files.read_json(path)) for path in paths]
