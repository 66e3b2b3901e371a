"""The flag that stands while there are signals or patterns that Stop has not looked at."""

import os

from harness.base import files
from harness.project.paths import Project

FLAG = "learning/news"


def announce(project: Project) -> None:
    files.create(project.personal(FLAG))


def is_waiting(project: Project) -> bool:
    return os.path.exists(project.personal(FLAG))


def clear(project: Project) -> None:
    files.remove(project.personal(FLAG))
