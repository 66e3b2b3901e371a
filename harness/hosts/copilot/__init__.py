"""GitHub Copilot CLI."""

import os

from harness.hosts import events

TITLE = "Copilot CLI"
EXECUTABLE = "copilot"
NPM_PACKAGE = "@github/copilot"
TESTED_VERSIONS: tuple[str, ...] = ("1.0.102",)
LIMITS_BEFORE: dict[str, str] = {}
EVENT_TITLES = events.EVENT_TITLES
SHELL_TOOL = "Bash"
FOLDER = ".github"
SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
OLDER_SESSION_VARIABLE = ""
SKILL_PREFIX = "/"
SKILLS_FOLDER = ".github/skills"
DESCRIBES_SKILLS = True
COMPACT_COMMAND = "/compact"
COMPACTS_IN_BACKGROUND = True
RESUME = "--resume"
CAN_ASK = True
TOKEN_METRICS: tuple[str, ...] = ()


def home() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
