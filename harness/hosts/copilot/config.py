"""The files that wire Copilot CLI. Its settings have no allow rules that work, so the hook allows our commands."""

import json

from harness.base import files
from harness.base.jsonl import object_at
from harness.hosts import setup
from harness.hosts.claude.config import servers_file
from harness.hosts.copilot import COPILOT
from harness.hosts.setup import OffLimits, Target, TemplateValues
from harness.project import Project

HOOKS = ".github/hooks/harness.json"


class Config(setup.Config):
    TRUST_STEP = "start `copilot` here, and trust the folder for future sessions too. Until then `-p` skips our hooks."
    REVIEWER_ENDING = ".agent.md"
    USER_HOOKS = "hooks/harness.json"
    RUNS_BOTH_LEVELS = False  # it does, but `Event.run_mark` already makes any number of its hooks act once

    def targets(self, project: Project, values: TemplateValues, off_limits: OffLimits) -> list[Target]:
        """It reads Claude Code's file of servers too. No setting keeps one of those from hiding a person's own."""
        hooks = Target(HOOKS, json.loads(self.render("hooks.json", values)))
        path = f"{COPILOT.home()}/mcp-config.json"
        way_out = f"To keep yours, rename it in {path}."
        own = object_at(files.read_json(path), "mcpServers")
        for server in values["servers"]:
            if server["name"] in own:
                hooks.notes.append(f"Copilot CLI uses the project's MCP server {server['name']} here. {way_out}")
        return [hooks, servers_file(values)]
