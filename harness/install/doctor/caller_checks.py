"""Programs that ran our hooks and are no host. The hooks stay out of their sessions."""

import time
from collections.abc import Iterator

from harness.base import clock, files
from harness.install.shapes import Finding
from harness.project import health
from harness.project.paths import Project

_SHOWN_FOR = 30 * clock.DAY


def strangers(project: Project) -> Iterator[Finding]:
    folder = health.callers_folder(project)
    for caller in files.names(folder):
        age = time.time() - files.modified(f"{folder}/{caller}")
        if age < _SHOWN_FOR:
            yield Finding(
                what=f"{caller} called our hooks {clock.age_in_words(age)}. It is no host of harness, so they did "
                "nothing: its sessions get no memory, are not recorded, and no rule holds in them.",
                fix="MCP is its way in to memory and history: add `harness mcp` to its MCP servers. "
                "`harness doctor --clear` forgets this note.",
            )


def clear(project: Project) -> None:
    folder = health.callers_folder(project)
    for caller in files.names(folder):
        files.remove(f"{folder}/{caller}")
