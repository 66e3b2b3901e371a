"""The files that wire Claude Code."""

import copy
import json
import os
from collections.abc import Callable

from harness.base import Json
from harness.base import files as own_files
from harness.base.jsonl import object_at
from harness.hosts.claude import FOLDER, home
from harness.hosts.events import TemplateValues
from harness.hosts.setup import Target
from harness.project import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = "start `claude` here and accept the folder trust dialog. Until then it ignores our permission rules."
SERVER_STEP = " Then choose to use the MCP servers, which is not the default there."
COMMAND = "harness"
_SHARED = f"{FOLDER}/settings.json"
_LOCAL = f"{FOLDER}/settings.local.json"
_STATUS_LINE = f'"$HOME/{USER_FOLDER}/bin/harness" statusline 2>/dev/null || true'
_BODY_VARIABLE = "CLAUDE_CODE_EXTRA_BODY"
# This replaces the host's own edit, `clear_thinking`. That cannot be repeated here: with thinking off it is an error.
_EXTRA_BODY = json.dumps({"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}})
_EXTRA_BODY_OF_FIRST_RELEASE = _EXTRA_BODY.replace("[", '[{"type": "clear_thinking_20251015", "keep": "all"}, ')
USER_TRUST_STEP = ""
RUNS_BOTH_LEVELS = False  # a command that is the same at both levels runs once
SKILL_NAME_PREFIX = ""


def targets(project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None) -> list[Target]:
    settings = json.loads(render("cli_configs/claude/settings.json", **values))
    local = _local_settings(project, settings, values)
    servers = {server["name"]: _server(server) for server in values["servers"]}
    mcp = Target(".mcp.json", {"mcpServers": servers} if servers else {})
    if off_limits:
        return [local, mcp]
    return [Target(_SHARED, settings), local, mcp]


def files(values: TemplateValues) -> dict[str, str]:
    template = "cli_configs/claude/reviewer.md"
    return {reviewer_file(each["name"]): render(template, **each) for each in values["reviewers"]}


def reviewer_file(name: str) -> str:
    return f"{FOLDER}/agents/{name}.md"


def own_state() -> Json:
    """Return the file in which the host keeps this person's trust and MCP servers."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    return own_files.read_json(f"{folder}/.claude.json")


def _local_settings(project: Project, shared: Json, values: TemplateValues) -> Target:
    """Return the shared settings again: started in a subfolder, the host reads only the local file.

    What could go over a person's own value is here alone, since only their `init` knows of that value.
    """
    local = Target(_LOCAL, copy.deepcopy(shared), personal=True)
    if values["statusline"] and not _has_own_status_line(project):
        local.wanted["statusLine"] = {"type": "command", "command": _STATUS_LINE}
    if values["clear_tool_results"]:
        _add_extra_body(local, project)
    for server in values["servers"]:
        _add_server(local, project, server)
    return local


def _add_extra_body(local: Target, project: Project) -> None:
    places = {
        "your environment": dict(os.environ),
        f"{home()}/settings.json": object_at(own_files.read_json(f"{home()}/settings.json"), "env"),
        _SHARED: object_at(own_files.read_json(f"{project.root}/{_SHARED}"), "env"),
    }
    for place, variables in places.items():
        if variables.get(_BODY_VARIABLE) not in (None, "", _EXTRA_BODY, _EXTRA_BODY_OF_FIRST_RELEASE):
            local.notes.append(f"Kept your own env.{_BODY_VARIABLE} in {place}, so `clear_tool_results` does nothing.")
            return
    local.wanted["env"] = {_BODY_VARIABLE: _EXTRA_BODY}


def _add_server(local: Target, project: Project, server: Json) -> None:
    """A project's server hides a person's own of that name, and an allow rule would cover theirs too."""
    name = server["name"]
    state = own_state()
    for_project = object_at(object_at(state, "projects"), project.main)
    if name in object_at(state, "mcpServers") | object_at(for_project, "mcpServers"):
        local.wanted.setdefault("disabledMcpjsonServers", []).append(name)
        local.notes.append(f"Claude Code goes on using your own MCP server {name}, not the project's.")
    elif server.get("no_prompt"):
        local.wanted["permissions"]["allow"].append(f"mcp__{name}")


def _has_own_status_line(project: Project) -> bool:
    paths = (f"{home()}/settings.json", f"{project.root}/{_SHARED}", f"{project.root}/{_LOCAL}")
    lines = [own_files.read_json(path).get("statusLine") for path in paths]
    return any(line and USER_FOLDER not in str(line) for line in lines)


def _server(server: Json) -> Json:
    if "command" in server:
        return {"type": "stdio"} | {key: server[key] for key in ("command", "args", "env") if key in server}
    headers = dict(server.get("headers", {}))
    if variable := server.get("bearer_token_env_var"):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    entry = {"type": "http", "url": server["url"]}
    if headers:
        entry["headers"] = headers
    return entry


# The files that wire Claude Code for every project of one person.


def user_targets(values: TemplateValues) -> list[Target]:
    settings = json.loads(render("cli_configs/claude/settings.json", **values))
    return [Target(f"{home()}/settings.json", settings)]


def user_files(values: TemplateValues) -> dict[str, str]:
    return {}


def user_skill_file(name: str) -> str:
    """It is a command, because a person's skill would hide every project's own of that name."""
    return f"{home()}/commands/{name}.md"
