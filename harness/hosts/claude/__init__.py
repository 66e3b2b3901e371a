"""Claude Code."""

import os

from harness.hosts import events

TITLE = "Claude Code"
EXECUTABLE = "claude"
NPM_PACKAGE = "@anthropic-ai/claude-code"
TESTED_VERSIONS: tuple[str, ...] = ("2.1.193", "2.1.283", "2.1.358")
HEADLESS_DOCTOR = "2.1.210"  # the oldest in which `claude doctor` was seen to need no terminal
LIMITS_BEFORE = {
    HEADLESS_DOCTOR: "is not asked whether it accepts our settings. Its own /doctor shows that.",
    "2.1.211": "runs none of a project's hooks when it starts in a subfolder.",
}
EVENT_TITLES = events.EVENT_TITLES
SHELL_TOOL = "Bash"
FOLDER = ".claude"
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
OLDER_SESSION_VARIABLE = ""
SKILL_PREFIX = "/"
SKILLS_FOLDER = ".claude/skills"
DESCRIBES_SKILLS = True
COMPACT_COMMAND = "/compact"
COMPACTS_IN_BACKGROUND = False
RESUME = "--resume"
CAN_ASK = True
TOKEN_METRICS: tuple[str, ...] = ("claude_code.token.usage",)


def home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
