"""The files that wire Copilot CLI for every project of one person."""

import json

from harness.hosts.copilot import home
from harness.hosts.setup import Target, marked_as_global
from harness.hosts.shapes import TemplateValues
from harness.project.rendering import render

TRUST_STEP = ""
RUNS_BOTH_LEVELS = False  # it does, but `Event.firing` already makes any number of its hooks act once
SKILL_NAME_PREFIX = ""


def targets(values: TemplateValues) -> list[Target]:
    hooks = marked_as_global(render("cli_configs/copilot/hooks.json", **values))
    return [Target(f"{home()}/hooks/harness.json", json.loads(hooks))]


def files(values: TemplateValues) -> dict[str, str]:
    return {}


def skill_file(name: str) -> str:
    return f"{home()}/skills/{name}/SKILL.md"
