"""The files that wire Copilot CLI. Its settings have no allow rules that work, so the hook allows our commands."""

import json
from collections.abc import Callable

from harness.base import files as own_files
from harness.base.jsonl import object_at
from harness.hosts.claude import config as claude
from harness.hosts.copilot import FOLDER, home
from harness.hosts.events import TemplateValues
from harness.hosts.setup import Target, marked_as_global
from harness.project import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = "start `copilot` here, and trust the folder for future sessions too. Until then `-p` skips our hooks."
SERVER_STEP = ""
COMMAND = f"~/{USER_FOLDER}/bin/harness"
HOOKS = f"{FOLDER}/hooks/harness.json"
_SERVERS = ".mcp.json"  # Claude Code's, which it reads too
USER_TRUST_STEP = ""
RUNS_BOTH_LEVELS = False  # it does, but `Event.run_mark` already makes any number of its hooks act once
SKILL_NAME_PREFIX = ""


def targets(project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None) -> list[Target]:
    hooks = json.loads(render("cli_configs/copilot/hooks.json", **values))
    servers = [target for target in claude.targets(project, values, off_limits) if target.path == _SERVERS]
    return [Target(HOOKS, hooks, notes=_hidden_servers(values)), *servers]


def _hidden_servers(values: TemplateValues) -> list[str]:
    """Return a note for each of the person's own servers that one of ours hides. No setting prevents that."""
    path = f"{home()}/mcp-config.json"
    own = object_at(own_files.read_json(path), "mcpServers")
    hidden = [server["name"] for server in values["servers"] if server["name"] in own]
    return [
        f"Copilot CLI uses the project's MCP server {name} here. To keep yours, rename it in {path}." for name in hidden
    ]


def files(values: TemplateValues) -> dict[str, str]:
    template = "cli_configs/copilot/reviewer.md"
    return {reviewer_file(each["name"]): render(template, **each) for each in values["reviewers"]}


def reviewer_file(name: str) -> str:
    return f"{FOLDER}/agents/{name}.agent.md"


# The files that wire Copilot CLI for every project of one person.


def user_targets(values: TemplateValues) -> list[Target]:
    hooks = marked_as_global(render("cli_configs/copilot/hooks.json", **values))
    return [Target(f"{home()}/hooks/harness.json", json.loads(hooks))]


def user_files(values: TemplateValues) -> dict[str, str]:
    return {}


def user_skill_file(name: str) -> str:
    return f"{home()}/skills/{name}/SKILL.md"
