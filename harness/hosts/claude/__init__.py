"""Claude Code."""

from harness.hosts import Facts

HEADLESS_DOCTOR = "2.1.210"  # the oldest in which `claude doctor` was seen to need no terminal
CLAUDE = Facts(
    TITLE="Claude Code",
    EXECUTABLE="claude",
    NPM_PACKAGE="@anthropic-ai/claude-code",
    TESTED_VERSIONS=("2.1.193", "2.1.283", "2.1.358"),
    FOLDER=".claude",
    SKILLS_FOLDER=".claude/skills",
    HOME_VARIABLE="CLAUDE_CONFIG_DIR",
    SESSION_VARIABLE="CLAUDE_CODE_SESSION_ID",
    LIMITS_BEFORE={
        HEADLESS_DOCTOR: "is not asked whether it accepts our settings. Its own /doctor shows that.",
        "2.1.211": "runs none of a project's hooks when it starts in a subfolder.",
    },
    TOKEN_METRICS=("claude_code.token.usage",),
)


def settings_files(root: str) -> list[str]:
    """Return the person's, the project's and the local one. A later file goes over an earlier."""
    return [f"{CLAUDE.home()}/settings.json", f"{root}/.claude/settings.json", f"{root}/.claude/settings.local.json"]
