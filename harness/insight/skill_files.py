"""The project's SKILL.md files: reading their front matter, and adding a Logging section."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness import hosts
from harness.base.errors import HarnessError, UsageError
from harness.base.text import is_plain_name
from harness.project.paths import Project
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
    """A skill that both hosts have is here twice."""
    found = []
    for host in hosts.NAMES:
        facts = hosts.facts(host)
        for folder in dict.fromkeys((facts.SKILLS_FOLDER, f"{facts.FOLDER}/skills")):
            found += [_read(path, host) for path in sorted(Path(project.root, folder).glob("*/SKILL.md"))]
    return found


def _read(path: Path, host: str) -> Skill:
    skill = Skill(path.parent.name, path, host)
    try:
        front = _FRONT_MATTER.match(path.read_text(encoding="utf-8-sig"))
        fields = yaml.safe_load(front[1]) if front else None
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeDecodeError) else " ".join(str(error).split()[:12])
        skill.problem = f"its front matter does not parse: {cause}"
        return skill
    if not isinstance(fields, dict):
        skill.problem = "it has no front matter between two lines of ---"
    elif not isinstance(fields.get("description"), str) or not fields["description"].strip():
        skill.problem = "its front matter has no description"
    else:
        skill.description = " ".join(fields["description"].split())
        if str(fields.get("name", skill.name)) != skill.name:
            skill.problem = f"its name is {fields['name']!r}, but its folder is {skill.name!r}"
        elif not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", skill.name) or len(skill.name) > 64:
            skill.problem = "its name must be lower-case letters, digits and hyphens, 64 at most"
    return skill


def instrument(project: Project, name: str, phases: list[str]) -> list[Path]:
    """`name` is a skill's name, or the path of any SKILL.md. Returns the files that hold the section now."""
    if not phases or not all(map(is_plain_name, phases)):
        raise UsageError("--phases takes plain words with commas between them, like red,green,refactor.")
    given = Path(name) / "SKILL.md" if "/" in name and os.path.isdir(name) else Path(name)
    skills = [skill for skill in installed(project) if skill.name == name or skill.path.resolve() == given.resolve()]
    if not skills and given.name == "SKILL.md" and given.is_file():
        skills = [Skill(given.resolve().parent.name, given, hosts.NAMES[0])]
    if not skills:
        known = ", ".join(sorted({skill.name for skill in installed(project)})) or "none"
        raise HarnessError(f"This project has no skill {name}. It has: {known}.")
    for skill in skills:
        command = hosts.config(skill.host).COMMAND
        section = render("templates/project/logging.md", name=shlex.quote(skill.name), phases=phases, harness=command)
        text = read_document(str(skill.path))
        updated = _with_section(text.replace("\r\n", "\n"), section)
        skill.path.write_bytes((updated.replace("\n", "\r\n") if "\r\n" in text else updated).encode())
    return [skill.path for skill in skills]


def _with_section(text: str, section: str) -> str:
    """A Logging section that is about something else stays."""
    headings = [match for match in _FENCE_OR_HEADING.finditer(text) if match["title"]]
    for heading, end in zip(headings, [*(match.start() for match in headings[1:]), len(text)], strict=False):
        old = text[heading.start() : end].partition("\n<!-- harness-learned")[0]
        if heading["title"].strip() == "Logging" and "harness log" in old:
            spacing = "\n" * (len(old) - len(old.rstrip("\n")) - 1)
            return text[: heading.start()] + section + spacing + text[heading.start() + len(old) :]
    return text.rstrip("\n") + "\n\n" + section
