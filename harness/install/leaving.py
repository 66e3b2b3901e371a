"""One person leaving a project whose committed hooks stay, and so would go on running for them."""

from harness.base import files
from harness.project.paths import Project

_MARK = b"uninstalled\n"


def leave(project: Project) -> None:
    """Pause the hooks. A pause that has words in it is not announced."""
    files.replace(project.outside("paused"), _MARK)


def has_left(project: Project) -> bool:
    return files.read_bytes(project.outside("paused")) == _MARK
