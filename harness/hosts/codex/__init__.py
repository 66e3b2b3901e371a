"""Codex."""

from harness.base import Json, files
from harness.hosts import Facts, events

CODEX = Facts(
    TITLE="Codex",
    EXECUTABLE="codex",
    NPM_PACKAGE="@openai/codex",
    TESTED_VERSIONS=("0.142.2", "0.157.0", "0.177.3"),
    FOLDER=".codex",
    SKILLS_FOLDER=".agents/skills",
    HOME_VARIABLE="CODEX_HOME",
    SESSION_VARIABLE="CODEX_SESSION_ID",
    OLDER_SESSION_VARIABLE="CODEX_THREAD_ID",  # second best, as a subagent has its own
    LIMITS_BEFORE={"0.145.0": "gets the scratchpad back only with the first call or prompt after a compaction."},
    EVENT_TITLES={**events.EVENT_TITLES, "permission-request": "PermissionRequest"},
    SKILL_PREFIX="$",
    DESCRIBES_SKILLS=False,
    RESUME="resume",
    CAN_ASK=False,
)
CONFIG = ".codex/config.toml"
PATCH_TOOL = "apply_patch"
QUESTION_TOOL = "request_user_input"
# Codex merges a project's MCP server with a person's own of that name, and does not start if they differ in kind.
SERVER_SUFFIX = "_by_harness"


def plain_tool_name(tool: str) -> str:
    """Return the name that a tool has on every host, so that one rule covers it."""
    return tool.replace(f"{SERVER_SUFFIX}__", "__", 1)


def settings_in(path: str, *keys: str) -> Json:
    """Return nothing for a file that mentions none of the keys, or is no TOML: `init` and `doctor` tell of that."""
    text = files.read_text(path)
    if not any(key in text for key in keys):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}
