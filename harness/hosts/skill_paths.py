"""Telling a skill's files from the project's own."""

from harness import hosts
from harness.base import steps
from harness.base.shapes import Step
from harness.base.text import is_plain_name


def is_skill_name(name: str) -> bool:
    """Return whether this is a `name` or a `pack:name`."""
    return name.count(":") <= 1 and all(map(_is_name, name.split(":")))


def steps_for_read(path: str, loaded: dict[str, str], cwd: str = "") -> list[Step]:
    """Return the skill or the doc that this file is. `loaded` has the skills seen so far, which may stand anywhere."""
    path = path.replace("\\", "/")
    folder, _, file = path.rpartition("/")
    if file == "SKILL.md":
        skill = loaded.get(folder) or skill_at(path)[0] or _skill_outside(folder, cwd.replace("\\", "/"))
        return [steps.skill(skill, folder)] if is_skill_name(skill) else []
    holders = [holder for holder in loaded if path.startswith(holder + "/")]
    skill = loaded[max(holders, key=len)] if holders else skill_at(path)[0]
    stem = file.rpartition(".")[0] or file
    doc = stem.replace(" ", "-")
    return [steps.doc(skill, doc)] if is_skill_name(skill) and _is_name(doc) else []


def _skill_outside(folder: str, cwd: str) -> str:
    """Return the name of a skill that is kept anywhere but in the work itself, where it is a file like any other."""
    is_outside = bool(cwd) and not f"{folder}/".startswith(f"{cwd}/")
    return folder.rpartition("/")[2] if is_outside and "/skills/" in folder else ""


def skill_at(path: str) -> tuple[str, str]:
    """Return the name and folder of the installed skill that holds this file, or two empty strings."""
    parts = path.split("/")
    at = max((at for at, part in enumerate(parts[:-2]) if part == "skills"), default=0)
    below_host = _below_host_folder(parts[:at])
    if below_host is None:
        return "", ""
    if parts[-1] == "SKILL.md":  # skills may be kept in groups
        name_at = len(parts) - 2
    elif parts[at + 1] == ".system":
        name_at = at + 2
    else:
        name_at = at + 1
    if name_at == len(parts) - 1:
        return "", ""
    pack = _pack_of(below_host)
    return f"{pack}:{parts[name_at]}" if pack else parts[name_at], "/".join(parts[: name_at + 1])


def _below_host_folder(parts: list[str]) -> list[str] | None:
    """Return the folders between a host's own and `skills`, or None if that is in no host's folder."""
    for at in reversed(range(len(parts))):
        if parts[at : at + 2] == ["plugins", "cache"]:  # the host's home may have any name
            return parts[at:]
        if _is_host_folder(parts[at]):
            return None if parts[at + 1 : at + 2] == ["worktrees"] else parts[at + 1 :]
    return None


def _pack_of(parts: list[str]) -> str:
    """Return the plugin at `plugins/cache/<marketplace>/<pack>/<version>` or at `plugins/.../<pack>`."""
    if len(parts) < 2 or parts[0] != "plugins":
        return ""
    is_versioned = parts[1] == "cache" and len(parts) == 5
    return parts[-2] if is_versioned else parts[-1]


def _is_host_folder(name: str) -> bool:
    """Return whether any host keeps skills or plugins in such a folder: an agent may read another host's."""
    return any(name in (facts.FOLDER, facts.SKILLS_FOLDER.partition("/")[0]) for facts in map(hosts.facts, hosts.NAMES))


def _is_name(name: str) -> bool:
    """Return whether the name is plain, with the letters of any script allowed."""
    return is_plain_name("".join("x" if character.isalnum() else character for character in name))
