"""Every project of which this person has memory or history."""

import os

from harness.base import files
from harness.project import clone, everywhere
from harness.project.paths import Project, user_path


class Departed(everywhere.Guest):
    """A clone that is no longer where it was last seen. Its history is still this person's."""

    def __init__(self, root: str, folder: str) -> None:
        self._folder = folder
        super().__init__(root)

    def outside(self, relative: str) -> str:
        return f"{self._folder}/{relative}"


def projects() -> list[Project]:
    """Return them by their root, without those under the slot `exclude`."""
    found = [_of_folder(user_path(f"projects/{name}")) for name in files.names(user_path("projects"))]
    return sorted((project for project in found if project), key=lambda project: project.root)


def _of_folder(folder: str) -> Project | None:
    root = os.fsdecode(files.read_bytes(f"{folder}/{clone.ROOT}")) or clone.owner(folder).partition("/.git/")[0]
    if not root or everywhere.is_excluded(root):
        return None
    project = everywhere.find(root)
    if project and project.outside("") == f"{folder}/":
        return project
    return Departed(root, folder)
