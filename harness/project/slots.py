"""The constitution's slots, defaults filled in, from a cache that follows `constitution.md`."""

from __future__ import annotations

from harness.base import files, jsonl, quick_json
from harness.base.errors import HarnessError
from harness.project.cache import cached
from harness.project.paths import SLOT_SCHEMA

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project.paths import Project
    from harness.project.shapes import Part, Slots


def load(project: Project) -> tuple[Slots, str]:
    """Return the slots, and what is wrong with the constitution. While it is broken, the last good values hold."""
    path = project.in_force("constitution.md")
    sources = [path, SLOT_SCHEMA, project.committed("installed.json")]  # a newer version's slots only warn
    content = cached(project, "slots", sources, lambda outdated: _build(path, outdated))
    record = jsonl.parse(content) or quick_json.loads(_build(path, b"").decode())
    return record["slots"], record["problem"]


def current(project: Project) -> Slots:
    """Return the slots, for work that should go on under a broken constitution, such as saving a note."""
    values, _ = load(project)
    return values


def required(project: Project) -> Slots:
    """Return the slots, or raise if the constitution is broken."""
    values, problem = load(project)
    if problem:
        raise HarnessError(problem)
    return values


def wants(slots: Slots, part: Part) -> bool:
    """Return False if the slot `disable` switches this part off."""
    return part not in slots["disable"]


def _build(path: str, outdated: bytes) -> bytes:
    from harness.project import slot_block

    problem = ""
    try:
        values = slot_block.read(path)
    except HarnessError as error:
        values = jsonl.object_at(jsonl.parse(outdated), "slots")
        problem = str(error)
    return files.encode({"slots": slot_block.with_defaults(values), "problem": problem})
