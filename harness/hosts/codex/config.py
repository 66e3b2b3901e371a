"""The files that wire Codex."""

import json
import tomllib
from collections.abc import Callable

from harness.base import files as own_files
from harness.base.jsonl import object_at
from harness.base.shapes import Json
from harness.hosts.codex import FOLDER, SERVER_SUFFIX, servers
from harness.hosts.setup import Target
from harness.hosts.shapes import TemplateValues
from harness.project.paths import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = 'start `codex` here, trust the folder, then approve the hooks under "Hooks need review" or in /hooks.'
SERVER_STEP = ""
COMMAND = f"~/{USER_FOLDER}/bin/harness"  # its login shell resets PATH
_CONFIG = f"{FOLDER}/config.toml"
_HOOKS = f"{FOLDER}/hooks.json"


def targets(project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None) -> list[Target]:
    tables, notes = _server_tables(project, values["servers"])
    config = tomllib.loads(render("cli_configs/codex/config.toml", **values, server_tables=tables))
    hooks = json.loads(render("cli_configs/codex/hooks.json", **values))
    if off_limits and off_limits(_HOOKS) and not off_limits(_CONFIG):
        return [Target(_CONFIG, config | hooks, notes=notes)]  # either file may hold hooks
    return [Target(_CONFIG, config, notes=notes), Target(_HOOKS, hooks)]


def files(values: TemplateValues) -> dict[str, str]:
    template = "cli_configs/codex/reviewer.toml"
    reviewers = {reviewer_file(each["name"]): render(template, **each) for each in values["reviewers"]}
    return reviewers | {f"{FOLDER}/rules/harness.rules": render("cli_configs/codex/harness.rules", **values)}


def reviewer_file(name: str) -> str:
    return f"{FOLDER}/agents/{name}.toml"


def _server_tables(project: Project, wanted: list[Json]) -> tuple[dict[str, Json], list[str]]:
    """Return the tables by name, and notes for the user."""
    present = _servers_in(f"{project.root}/{_CONFIG}")
    tables = {}
    notes = []
    for server in wanted:
        name = server["name"]
        if present.get(name) not in (None, servers.table_of_first_release(server)):
            notes.append(f"Kept your own mcp_servers.{name} in {_CONFIG}, and added no second one.")
            continue
        table, left_out = servers.table(server)
        notes += left_out
        if table:
            tables[name + SERVER_SUFFIX] = table
    return tables, notes


def _servers_in(path: str) -> Json:
    try:
        return object_at(tomllib.loads(own_files.read_text(path)), "mcp_servers")
    except tomllib.TOMLDecodeError:
        return {}  # the merge names the line
