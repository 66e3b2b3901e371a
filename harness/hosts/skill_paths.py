"""Telling a skill's files from the project's own."""

from __future__ import annotations

from harness.base.text import is_plain_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Step

_HOST_FOLDERS = (".claude", ".agents", ".codex")


def is_skill_name(name: str) -> bool:
    return name.count(":") <= 1 and all(map(_is_name, name.split(":")))


def steps_for_read(path: str, loaded: dict[str, str]) -> list[Step]:
    """`loaded` maps the folders of the skills loaded so far to their names: those may stand anywhere."""
    found = next(((name, folder) for folder, name in loaded.items() if path.startswith(folder + "/")), None)
    skill, folder = found or skill_at(path)
    if not is_skill_name(skill):
        return []
    if path == f"{folder}/SKILL.md":
        return [{"kind": "skill", "skill": skill, "folder": folder}]
    file = path.rpartition("/")[2]
    doc = (file.rpartition(".")[0] or file).replace(" ", "-")
    return [{"kind": "doc", "skill": skill, "doc": doc}] if _is_name(doc) else []


def skill_at(path: str) -> tuple[str, str]:
    """The name and folder of the skill that holds this file."""
    parts = path.split("/")
    for at in range(1, len(parts) - 2):
        if parts[at] != "skills":
            continue
        name = at + 1 + (parts[at + 1] == ".system")
        folder = "/".join(parts[: name + 1])
        if parts[at - 1] in _HOST_FOLDERS and name < len(parts) - 1:
            return parts[name], folder
        for start in range(1, at - 1):
            if parts[start] == "plugins" and parts[start - 1] in _HOST_FOLDERS:
                # plugins/cache/<marketplace>/<pack>/<version>/skills, or <pack>/skills
                versioned = parts[start + 1] == "cache" and at - start == 5
                return f"{parts[at - 1 - versioned]}:{parts[name]}", folder
    return "", ""


def _is_name(name: str) -> bool:
    return is_plain_name("".join("x" if character.isalnum() else character for character in name))
