"""GitHub Copilot CLI."""

from harness.hosts import Facts

COPILOT = Facts(
    TITLE="Copilot CLI",
    EXECUTABLE="copilot",
    NPM_PACKAGE="@github/copilot",
    TESTED_VERSIONS=("1.0.102",),
    FOLDER=".github",
    SKILLS_FOLDER=".github/skills",
    HOME_VARIABLE="COPILOT_HOME",
    SESSION_VARIABLE="COPILOT_AGENT_SESSION_ID",
    COMPACTS_IN_BACKGROUND=True,
)
