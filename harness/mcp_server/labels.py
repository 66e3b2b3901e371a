"""The names of files in a call. They label a note or filter a search, and no file is opened by one."""

import os
from collections.abc import Sequence

from harness import api
from harness.base import globs
from harness.base.text import one_line, printable


def file_label(project: api.Project, given: str) -> str:
    """Return the path, folder or glob as seen from the project's root. Raise if it leads out of the project."""
    label = os.path.normpath(project.relative(printable(given).strip()))  # the system refuses a NUL in a path
    if label == project.root:
        return "."
    for spelling in globs.alternatives(label):
        if spelling.startswith(("/", "~")) or ".." in spelling.split("/"):
            raise api.UsageError(f"{one_line(given, 200)} is outside the project. Name files from the project's root.")
    return label


def file_labels(project: api.Project, given: Sequence[str]) -> list[str]:
    return [file_label(project, each) for each in given if each.strip()]
