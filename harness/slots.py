"""The constitution's slots, defaults filled in, from a cache that follows `constitution.md`."""

from __future__ import annotations

from harness import files, jsonl
from harness.cache import cached
from harness.errors import HarnessError
from harness.project import PACKAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project import Project
    from harness.shapes import Json

SCHEMA = f"{PACKAGE}/templates/schemas/slots.json"


def load(project: Project) -> tuple[Json, str]:
    """The slots, and what is wrong with the constitution. While it is broken, the last good values hold."""
    path = project.in_force("constitution.md")

    def build(outdated: bytes) -> bytes:
        from harness import slot_block

        try:
            values, problem = slot_block.read(path), ""
        except HarnessError as error:
            values, problem = (jsonl.parse(outdated) or {}).get("slots", {}), str(error)
        return files.encode({"slots": slot_block.defaults() | values, "problem": problem})

    content = jsonl.parse(cached(project, "slots", [path, SCHEMA], build)) or jsonl.parse(build(b"")) or {}
    return content["slots"], content["problem"]


def current(project: Project) -> Json:
    """For work that should go on under a broken constitution, such as saving a note."""
    return load(project)[0]


def required(project: Project) -> Json:
    values, problem = load(project)
    if problem:
        raise HarnessError(problem)
    return values
