"""Telling a skill's files from the project's own."""

from __future__ import annotations

from harness import hosts
from harness.base import steps
from harness.base.text import is_plain_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Step


def is_skill_name(name: str) -> bool:
    """Return whether this is a `name` or a `pack:name`."""
    return name.count(":") <= 1 and all(map(_is_name, name.split(":")))


def steps_for_read(path: str, loaded: dict[str, str]) -> list[Step]:
    """Return the skill or the doc that this file is. `loaded` has the skills seen so far, which may stand anywhere."""
    holders = [(name, folder) for folder, name in loaded.items() if path.startswith(folder + "/")]
    skill, folder = holders[0] if holders else skill_at(path)
    if not is_skill_name(skill):
        return []
    if path == f"{folder}/SKILL.md":
        return [steps.skill(skill, folder)]
    file = path.rpartition("/")[2]
    stem = file.rpartition(".")[0] or file
    doc = stem.replace(" ", "-")
    return [steps.doc(skill, doc)] if _is_name(doc) else []


def skill_at(path: str) -> tuple[str, str]:
    """Return the name and folder of the skill that holds this file, or two empty strings."""
    parts = path.split("/")
    for at in range(1, len(parts) - 2):
        if parts[at] != "skills":
            continue
        name_at = at + 2 if parts[at + 1] == ".system" else at + 1
        folder = "/".join(parts[: name_at + 1])
        if _is_host_folder(parts[at - 1]) and name_at < len(parts) - 1:
            return parts[name_at], folder
        if pack := _pack_of(parts[:at]):
            return f"{pack}:{parts[name_at]}", folder
    return "", ""


def _pack_of(parts: list[str]) -> str:
    """Return the plugin at `plugins/cache/<marketplace>/<pack>/<version>` or at `plugins/.../<pack>`."""
    for at in range(1, len(parts) - 1):
        if parts[at] == "plugins" and _is_host_folder(parts[at - 1]):
            below = parts[at + 1 :]
            is_versioned = below[0] == "cache" and len(below) == 4
            return below[-2] if is_versioned else below[-1]
    return ""


def _is_host_folder(name: str) -> bool:
    """Return whether any host keeps skills or plugins in such a folder: an agent may read another host's."""
    return any(name in (facts.FOLDER, facts.SKILLS_FOLDER.partition("/")[0]) for facts in map(hosts.facts, hosts.NAMES))


def _is_name(name: str) -> bool:
    """Return whether the name is plain, with the letters of any script allowed."""
    return is_plain_name("".join("x" if character.isalnum() else character for character in name))
