"""The files that wire Codex for every project of one person."""

import json

from harness.hosts.codex import home
from harness.hosts.setup import Target, marked_as_global
from harness.hosts.shapes import TemplateValues
from harness.project.rendering import render

TRUST_STEP = 'start `codex` anywhere, and approve the hooks under "Hooks need review" or in /hooks.'
RUNS_BOTH_LEVELS = True
SKILL_NAME_PREFIX = "harness-"  # of two skills with one name, `$name` loads neither


def targets(values: TemplateValues) -> list[Target]:
    hooks = marked_as_global(render("cli_configs/codex/hooks.json", **values))
    return [Target(f"{home()}/hooks.json", json.loads(hooks))]


def files(values: TemplateValues) -> dict[str, str]:
    return {f"{home()}/rules/harness.rules": render("cli_configs/codex/harness.rules", **values)}


def skill_file(name: str) -> str:
    return f"{home()}/skills/{name}/SKILL.md"
