"""The constitution's slots, defaults filled in, from a cache that follows `constitution.md`."""

from __future__ import annotations

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.project.cache import cached
from harness.project.paths import PACKAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project.paths import Project
    from harness.project.shapes import Slots

SCHEMA = f"{PACKAGE}/templates/schemas/slots.json"


def load(project: Project) -> tuple[Slots, str]:
    """The slots, and what is wrong with the constitution. While it is broken, the last good values hold."""
    path = project.in_force("constitution.md")

    def build(outdated: bytes) -> bytes:
        from harness.project import slot_block

        try:
            values, problem = slot_block.read(path), ""
        except HarnessError as error:
            values, problem = (jsonl.parse(outdated) or {}).get("slots", {}), str(error)
        return files.encode({"slots": slot_block.defaults() | values, "problem": problem})

    content = jsonl.parse(cached(project, "slots", [path, SCHEMA], build)) or jsonl.parse(build(b"")) or {}
    return content["slots"], content["problem"]


def current(project: Project) -> Slots:
    """For work that should go on under a broken constitution, such as saving a note."""
    return load(project)[0]


def required(project: Project) -> Slots:
    values, problem = load(project)
    if problem:
        raise HarnessError(problem)
    return values
