"""The files that wire Claude Code."""

import json
import os

from harness.base import Json, files
from harness.base.jsonl import object_at
from harness.hosts import setup
from harness.hosts.claude import CLAUDE, settings_files
from harness.hosts.setup import OffLimits, Target, TemplateValues
from harness.project import USER_FOLDER, Project

_SHARED = ".claude/settings.json"
_STATUS_LINE = f'"$HOME/{USER_FOLDER}/bin/harness" statusline 2>/dev/null || true'
_BODY_VARIABLE = "CLAUDE_CODE_EXTRA_BODY"
# This replaces the host's own edit, `clear_thinking`. That cannot be repeated here: with thinking off it is an error.
_EXTRA_BODY = json.dumps({"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}})
_EXTRA_BODY_OF_FIRST_RELEASE = _EXTRA_BODY.replace("[", '[{"type": "clear_thinking_20251015", "keep": "all"}, ')


class Config(setup.Config):
    TRUST_STEP = "start `claude` here and accept the folder trust dialog. Until then it ignores our permission rules."
    SERVER_STEP = " Then choose to use the MCP servers, which is not the default there."
    COMMAND = "harness"

    def targets(self, project: Project, values: TemplateValues, off_limits: OffLimits) -> list[Target]:
        """The local file has the shared settings again: started in a subfolder, the host reads only that.

        What could go over a person's own value is there alone, since only their `init` knows of that value.
        """
        settings = self.render("settings.json", values)
        local = Target(".claude/settings.local.json", json.loads(settings), personal=True)
        status_lines = (files.read_json(path).get("statusLine") for path in settings_files(project.root))
        if values["statusline"] and not any(line and USER_FOLDER not in str(line) for line in status_lines):
            local.wanted["statusLine"] = {"type": "command", "command": _STATUS_LINE}
        if values["clear_tool_results"]:
            _add_extra_body(local, project)
        for server in values["servers"]:
            _add_server(local, project, server)
        shared = [] if off_limits else [Target(_SHARED, json.loads(settings))]
        return [*shared, local, servers_file(values)]

    def user_targets(self, values: TemplateValues) -> list[Target]:
        """A command that is the same at both levels runs once, so it gets no mark."""
        return [Target(f"{CLAUDE.home()}/settings.json", json.loads(self.render("settings.json", values)))]

    def user_skill_file(self, name: str) -> str:
        """It is a command, because a person's skill would hide every project's own of that name."""
        return f"{CLAUDE.home()}/commands/{name}.md"


def own_state() -> Json:
    """Return the file in which the host keeps this person's trust and MCP servers."""
    folder = os.environ.get(CLAUDE.HOME_VARIABLE) or os.path.expanduser("~")
    return files.read_json(f"{folder}/.claude.json")


def _add_extra_body(local: Target, project: Project) -> None:
    personal, shared, _ = settings_files(project.root)
    places = {
        "your environment": dict(os.environ),
        personal: object_at(files.read_json(personal), "env"),
        _SHARED: object_at(files.read_json(shared), "env"),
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


def servers_file(values: TemplateValues) -> Target:
    servers = {server["name"]: _server(server) for server in values["servers"]}
    return Target(".mcp.json", {"mcpServers": servers} if servers else {})


def _server(server: Json) -> Json:
    if "command" in server:
        return {"type": "stdio"} | {key: server[key] for key in ("command", "args", "env") if key in server}
    headers = dict(server.get("headers", {}))
    if variable := server.get("bearer_token_env_var"):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    return {"type": "http", "url": server["url"]} | ({"headers": headers} if headers else {})
