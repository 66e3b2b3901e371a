"""The files that wire Codex."""

import json
import tomllib
from collections.abc import Callable

from harness.base.shapes import Json
from harness.hosts.codex import FOLDER
from harness.hosts.shapes import Target, TemplateValues
from harness.project.paths import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = 'start `codex` here, trust the folder, then approve the hooks under "Hooks need review" or in /hooks.'
SERVER_STEP = ""
COMMAND = f"~/{USER_FOLDER}/bin/harness"  # its login shell resets PATH
_CONFIG = f"{FOLDER}/config.toml"
_HOOKS = f"{FOLDER}/hooks.json"
_SERVER_KEYS = {"headers": "http_headers"}


def targets(project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None) -> list[Target]:
    servers = {server["name"]: _server(server) for server in values["servers"]}
    config = tomllib.loads(render("cli_configs/codex/config.toml", **values, server_tables=servers))
    hooks = json.loads(render("cli_configs/codex/hooks.json", **values))
    if off_limits and off_limits(_HOOKS) and not off_limits(_CONFIG):
        return [Target(_CONFIG, config | hooks)]  # either file may hold hooks
    return [Target(_CONFIG, config), Target(_HOOKS, hooks)]


def files(values: TemplateValues) -> dict[str, str]:
    template = "cli_configs/codex/reviewer.toml"
    reviewers = {reviewer_file(each["name"]): render(template, **each) for each in values["reviewers"]}
    return reviewers | {f"{FOLDER}/rules/harness.rules": render("cli_configs/codex/harness.rules", **values)}


def reviewer_file(name: str) -> str:
    return f"{FOLDER}/agents/{name}.toml"


def _server(server: Json) -> Json:
    table = {_SERVER_KEYS.get(key, key): value for key, value in server.items() if key not in ("name", "no_prompt")}
    return table | {"default_tools_approval_mode": "approve" if server.get("no_prompt") else "prompt"}
