"""The files that wire Claude Code for every project of one person."""

import json

from harness.hosts.claude import home
from harness.hosts.setup import Target
from harness.hosts.shapes import TemplateValues
from harness.project.rendering import render

TRUST_STEP = ""
RUNS_BOTH_LEVELS = False  # a command that is the same at both levels runs once
SKILL_NAME_PREFIX = ""


def targets(values: TemplateValues) -> list[Target]:
    settings = json.loads(render("cli_configs/claude/settings.json", **values))
    return [Target(f"{home()}/settings.json", settings)]


def files(values: TemplateValues) -> dict[str, str]:
    return {}


def skill_file(name: str) -> str:
    """It is a command, because a person's skill would hide every project's own of that name."""
    return f"{home()}/commands/{name}.md"
