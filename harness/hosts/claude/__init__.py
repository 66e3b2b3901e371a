"""Claude Code."""

import os

from harness.hosts import wire

TITLE = "Claude Code"
EXECUTABLE = "claude"
EVENT_TITLES = wire.EVENT_TITLES
SHELL_TOOL = "Bash"
FOLDER = ".claude"
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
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
