"""Codex."""

import os

from harness.hosts import wire

TITLE = "Codex"
EXECUTABLE = "codex"
EVENT_TITLES = wire.EVENT_TITLES
SHELL_TOOL = "Bash"
PATCH_TOOL = "apply_patch"
FOLDER = ".codex"
SESSION_VARIABLE = "CODEX_SESSION_ID"
SKILL_PREFIX = "$"
SKILLS_FOLDER = ".agents/skills"
COMPACT_COMMAND = "/compact"
COMPACTS_IN_BACKGROUND = False
RESUME = "resume"
CAN_ASK = False
TOKEN_METRICS: tuple[str, ...] = ()


def home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
