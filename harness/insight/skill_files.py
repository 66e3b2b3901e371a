"""The project's SKILL.md files: reading their front matter, and adding a Logging section."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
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
            paths = sorted(Path(project.root, folder).glob("*/SKILL.md"))
            found += [_read(path, host) for path in paths]
    return found


def _read(path: Path, host: str) -> Skill:
    folder = path.parent.name
    try:
        fields = _front_matter(path)
    except UnicodeDecodeError:
        return Skill(folder, path, host, problem="its front matter does not parse: it is not UTF-8")
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split()[:12])
        return Skill(folder, path, host, problem=f"its front matter does not parse: {cause}")
    if not isinstance(fields, dict):
        return Skill(folder, path, host, problem="it has no front matter between two lines of ---")
    description = " ".join(text_at(fields, "description").split())
    if not description:
        return Skill(folder, path, host, problem="its front matter has no description")
    return Skill(folder, path, host, description, _problem_of_name(fields.get("name", folder), folder))


def _front_matter(path: Path) -> object:
    match = _FRONT_MATTER.match(path.read_text(encoding="utf-8-sig"))
    return yaml.safe_load(match[1]) if match else None


def _problem_of_name(name: object, folder: str) -> str:
    if str(name) != folder:
        return f"its name is {name!r}, but its folder is {folder!r}"
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", folder) or len(folder) > 64:
        return "its name must be lower-case letters, digits and hyphens, 64 at most"
    return ""


def instrument(project: Project, name: str, phases: list[str]) -> list[Path]:
    """Add or update a skill's Logging section, and return its files. `name` may be the path of any SKILL.md."""
    if not phases or not all(map(is_plain_name, phases)):
        raise UsageError("--phases takes plain words with commas between them, like red,green,refactor.")
    skills = _named(project, name)
    for skill in skills:
        _write_logging_section(skill, phases)
    return [skill.path for skill in skills]


def _named(project: Project, name: str) -> list[Skill]:
    path = Path(name)
    if "/" in name and os.path.isdir(name):
        path /= "SKILL.md"
    skills = installed(project)
    matching = [skill for skill in skills if skill.name == name or skill.path.resolve() == path.resolve()]
    if matching:
        return matching
    if path.name == "SKILL.md" and path.is_file():
        return [Skill(path.resolve().parent.name, path, hosts.NAMES[0])]
    known = ", ".join(sorted({skill.name for skill in skills}))
    raise HarnessError(f"This project has no skill {name}. It has: {known or 'none'}.")


def _write_logging_section(skill: Skill, phases: list[str]) -> None:
    command = hosts.config(skill.host).COMMAND
    section = render("templates/project/logging.md", name=shlex.quote(skill.name), phases=phases, harness=command)
    text = read_document(str(skill.path))
    updated = _with_section(text.replace("\r\n", "\n"), section)
    if "\r\n" in text:
        updated = updated.replace("\n", "\r\n")
    skill.path.write_bytes(updated.encode())


def _with_section(text: str, section: str) -> str:
    """Return the text with our Logging section replaced or added. One that is about something else stays."""
    for title, start, end in _sections(text):
        old = text[start:end].partition("\n<!-- harness-learned")[0]
        if title == "Logging" and "harness log" in old:
            after = text[start + len(old.rstrip("\n")) :]
            return text[:start] + section + after.removeprefix("\n")
    return text.rstrip("\n") + "\n\n" + section


def _sections(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the title, start and end of each section. A heading inside a code fence starts none."""
    headings = [match for match in _FENCE_OR_HEADING.finditer(text) if match["title"]]
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    for heading, end in zip(headings, ends, strict=False):
        yield heading["title"].strip(), heading.start(), end
