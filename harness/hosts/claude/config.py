"""The files that wire Claude Code."""

import json
from collections.abc import Callable

from harness.base import files as own_files
from harness.base.jsonl import object_at
from harness.base.shapes import Json
from harness.hosts.claude import FOLDER, home
from harness.hosts.shapes import Target, TemplateValues
from harness.project.paths import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = "start `claude` here and accept the folder trust dialog. Until then it ignores our permission rules."
SERVER_STEP = " Then choose to use the MCP servers: their dialog starts on going without."
COMMAND = "harness"
_SHARED = f"{FOLDER}/settings.json"
_LOCAL = f"{FOLDER}/settings.local.json"
_STATUS_LINE = f'"$HOME/{USER_FOLDER}/bin/harness" statusline 2>/dev/null || true'
# The variable replaces the host's own list of edits, so its edit is repeated here.
_EDITS = [{"type": "clear_thinking_20251015", "keep": "all"}, {"type": "clear_tool_uses_20250919"}]
_EXTRA_BODY = json.dumps({"context_management": {"edits": _EDITS}})


def targets(project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None) -> list[Target]:
    settings = json.loads(render("cli_configs/claude/settings.json", **values, extra_body=_EXTRA_BODY))
    local = Target(_LOCAL, _local_settings(project, settings, status_line=values["statusline"]), personal=True)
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


def _local_settings(project: Project, shared: Json, *, status_line: bool) -> Json:
    """Return the shared settings again: started in a subfolder, the host reads only the local file."""
    settings = dict(shared)
    own_variables = object_at(own_files.read_json(f"{project.root}/{_SHARED}"), "env")
    if own_variables.get("CLAUDE_CODE_EXTRA_BODY") not in (None, _EXTRA_BODY):
        settings.pop("env", None)  # the local file would go over the user's own
    # Here alone, since a committed status line would go over each teammate's own.
    if status_line and not _has_own_status_line(project):
        settings["statusLine"] = {"type": "command", "command": _STATUS_LINE}
    return settings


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
