"""Codex."""

import os

from harness.hosts import events

TITLE = "Codex"
EXECUTABLE = "codex"
NPM_PACKAGE = "@openai/codex"
TESTED_VERSIONS: tuple[str, ...] = ("0.142.2", "0.157.0", "0.177.3")
LIMITS_BEFORE = {"0.145.0": "gets the scratchpad back only with the first call or prompt after a compaction."}
EVENT_TITLES: dict[events.EventName, str] = {**events.EVENT_TITLES, "permission-request": "PermissionRequest"}
SHELL_TOOL = "Bash"
PATCH_TOOL = "apply_patch"
QUESTION_TOOL = "request_user_input"
FOLDER = ".codex"
SESSION_VARIABLE = "CODEX_SESSION_ID"
OLDER_SESSION_VARIABLE = "CODEX_THREAD_ID"  # second best, as a subagent has its own
SKILL_PREFIX = "$"
SKILLS_FOLDER = ".agents/skills"
DESCRIBES_SKILLS = False
COMPACT_COMMAND = "/compact"
COMPACTS_IN_BACKGROUND = False
RESUME = "resume"
CAN_ASK = False
TOKEN_METRICS: tuple[str, ...] = ()
# Codex merges a project's MCP server with a person's own of that name, and does not start if they differ in kind.
SERVER_SUFFIX = "_by_harness"


def home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def plain_tool_name(tool: str) -> str:
    """Return the name that a tool has on every host, so that one rule covers it."""
    return tool.replace(f"{SERVER_SUFFIX}__", "__", 1)
