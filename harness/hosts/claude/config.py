"""The files that wire Claude Code."""

import json
from collections.abc import Callable

from harness.base import files as own_files
from harness.base.jsonl import object_at
from harness.base.shapes import Json
from harness.hosts.claude import FOLDER, home
from harness.hosts.setup import Target
from harness.project.paths import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = "start `claude` here and accept the folder trust dialog. Until then it ignores our permission rules."
SERVER_STEP = " Then choose to use the MCP servers: their dialog starts on going without."
COMMAND = "harness"
_SHARED, _LOCAL = f"{FOLDER}/settings.json", f"{FOLDER}/settings.local.json"
_STATUS_LINE = f'"$HOME/{USER_FOLDER}/bin/harness" statusline 2>/dev/null || true'
# The variable replaces the host's own list of edits, so its edit is repeated here.
_EDITS = [{"type": "clear_thinking_20251015", "keep": "all"}, {"type": "clear_tool_uses_20250919"}]


def targets(project: Project, values: Json, off_limits: Callable[[str], bool] | None) -> list[Target]:
    extra_body = json.dumps({"context_management": {"edits": _EDITS}})
    settings = json.loads(render("cli_configs/claude/settings.json", **values, extra_body=extra_body))
    # Started in a subfolder, the host reads only the local file. The status line is there alone,
    # since a committed one would go over each teammate's own.
    local = Target(_LOCAL, dict(settings), personal=True)
    own_body = object_at(own_files.read_json(f"{project.root}/{_SHARED}"), "env").get("CLAUDE_CODE_EXTRA_BODY")
    if own_body not in (None, extra_body):
        local.wanted.pop("env", None)  # the local file would go over the user's own
    if values["statusline"] and not _has_own_status_line(project):
        local.wanted["statusLine"] = {"type": "command", "command": _STATUS_LINE}
    servers = {server["name"]: _server(server) for server in values["servers"]}
    found = [local, Target(".mcp.json", {"mcpServers": servers} if servers else {})]
    return found if off_limits else [Target(_SHARED, settings), *found]


def files(values: Json) -> dict[str, str]:
    template = "cli_configs/claude/reviewer.md"
    return {reviewer_file(each["name"]): render(template, **each) for each in values["reviewers"]}


def reviewer_file(name: str) -> str:
    return f"{FOLDER}/agents/{name}.md"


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
    return {"type": "http", "url": server["url"]} | ({"headers": headers} if headers else {})
