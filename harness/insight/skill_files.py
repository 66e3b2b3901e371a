"""The project's SKILL.md files: reading their front matter, and adding a Logging section."""

import os
import re
import shlex
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import yaml

from harness import hosts
from harness.base import HarnessError, UsageError, is_plain_name
from harness.base.jsonl import text_at
from harness.project import Project
from harness.project.rendering import render
from harness.project.slot_block import read_document

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_FENCE_OR_HEADING = re.compile(r"^(`{3,}|~{3,}).*?^\1|^#{1,2} +(?P<title>[^\n]*)", re.S | re.M)


@dataclass
class Skill:
    name: str
    path: Path
    host: str
    description: str = ""
    problem: str = ""

    @property
    def has_docs(self) -> bool:
        others = (path for path in self.path.parent.rglob("*") if path != self.path)
        return any(path.suffix in (".md", ".txt", ".rst") for path in others)


def installed(project: Project) -> list[Skill]:
    """Return the skills in each host's folders. One that several hosts have is there once for each."""
    found = []
    for host in hosts.NAMES:
        facts = hosts.facts(host)
        for folder in dict.fromkeys((facts.SKILLS_FOLDER, f"{facts.FOLDER}/skills")):
            found += [_read(path, host) for path in sorted(Path(project.root, folder).glob("*/SKILL.md"))]
    return found


def _read(path: Path, host: str) -> Skill:
    skill = Skill(path.parent.name, path, host)
    try:
        match = _FRONT_MATTER.match(path.read_text(encoding="utf-8-sig"))
        fields = yaml.safe_load(match[1]) if match else None
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeDecodeError) else " ".join(str(error).split()[:12])
        return replace(skill, problem=f"its front matter does not parse: {cause}")
    skill.description = " ".join(text_at(fields, "description").split())
    if not isinstance(fields, dict):
        skill.problem = "it has no front matter between two lines of ---"
    elif not skill.description:
        skill.problem = "its front matter has no description"
    elif str(fields.get("name", skill.name)) != skill.name:
        skill.problem = f"its name is {fields['name']!r}, but its folder is {skill.name!r}"
    elif not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", skill.name) or len(skill.name) > 64:
        skill.problem = "its name must be lower-case letters, digits and hyphens, 64 at most"
    return skill


def instrument(project: Project, name: str, phases: list[str]) -> list[Path]:
    """Add or update a skill's Logging section, and return its files. `name` may be the path of any SKILL.md."""
    if not phases or not all(map(is_plain_name, phases)):
        raise UsageError("--phases takes plain words with commas between them, like red,green,refactor.")
    skills = _named(project, name)
    for skill in skills:
        command = hosts.config(skill.host).COMMAND
        section = render("templates/project/logging.md", name=shlex.quote(skill.name), phases=phases, harness=command)
        text = read_document(str(skill.path))
        updated = _with_section(text.replace("\r\n", "\n"), section)
        skill.path.write_text(updated, encoding="utf-8", newline="\r\n" if "\r\n" in text else "\n")
    return [skill.path for skill in skills]


def _named(project: Project, name: str) -> list[Skill]:
    path = Path(name)
    if "/" in name and os.path.isdir(name):
        path /= "SKILL.md"
    skills = installed(project)
    if matching := [skill for skill in skills if skill.name == name or skill.path.resolve() == path.resolve()]:
        return matching
    if path.name == "SKILL.md" and path.is_file():
        return [Skill(path.resolve().parent.name, path, hosts.NAMES[0])]
    known = ", ".join(sorted({skill.name for skill in skills}))
    raise HarnessError(f"This project has no skill {name}. It has: {known or 'none'}.")


def _with_section(text: str, section: str) -> str:
    """Return the text with our Logging section replaced or added. One that is about something else stays."""
    # A heading inside a code fence starts no section.
    titles = {match.start(): match["title"] for match in _FENCE_OR_HEADING.finditer(text) if match["title"]}
    for start, end in pairwise([*titles, len(text)]):
        old = text[start:end].partition("\n<!-- harness-learned")[0]
        if titles[start].strip() == "Logging" and "harness log" in old:
            after = text[start + len(old.rstrip("\n")) :]
            return text[:start] + section + after.removeprefix("\n")
    return text.rstrip("\n") + "\n\n" + section
