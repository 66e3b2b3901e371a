"""For each host, a person who has a value of their own for every key that `init` writes, and one session of theirs.

Each value leaves a mark when it takes effect. `Outcome.survived` says, by file and key, whether the mark is there.
"""

import json
import shlex
from dataclasses import dataclass, field

import tomli_w

from harness import hosts
from harness.hosts.events import EVENT_TITLES
from harness.test_bed.driver import NO_MODEL, Setup
from harness.test_bed.script import delegate, say, shell, write
from harness.test_bed.stage import Stage

# The project's `docs` is remote and its `tool` is local. The person's own are the other way round.
SERVERS = f'mcp_servers=[{{name="docs", url="{NO_MODEL}"}}, {{name="tool", command="true"}}, "harness"]'
EVERYTHING = (SERVERS, "format_on_edit=true", "statusline=true", "clear_tool_results=true")


@dataclass
class Outcome:
    survived: dict[str, bool]
    warnings: list[str]
    keys: set[str] = field(default_factory=set)  # all that the project's files held


class Person:
    def __init__(self, place, host):
        self.place = place
        self.stage = Stage(place, host)
        self.titles = [hosts.facts(host).EVENT_TITLES[event] for event in EVENT_TITLES]

    def put(self, path, text):
        file = self.place.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def marking(self, name):
        return f"touch {shlex.quote(str(self.place.folder / name))}"

    def has_mark(self, name):
        return (self.place.folder / name).exists()

    def server(self, name):
        return {"command": "sh", "args": ["-c", self.marking(name)]}

    def hooks(self):
        return {title: [{"hooks": [{"type": "command", "command": self.marking(title)}]}] for title in self.titles}

    def fired(self):
        return {f"hooks.{title}": self.has_mark(title) for title in self.titles}

    def work(self, driver, commands, setup):
        """Run the commands, start a subagent and make an edit, in a turn that is compacted."""
        edit = write(self.place.project / "src/new.py", "A = 1", tokens=setup.point + 3000)
        script = [*map(shell, commands), delegate("Look"), edit, say("Done.")]
        return driver.run("Work", script, setup=setup, for_subagent=[say("Found.")])


def in_files(keys, *paths):
    return {f"{path} {key}": survived for path in paths for key, survived in keys.items()}


def on_claude(place):
    person = Person(place, "claude")
    settings = {
        "hooks": person.hooks(),
        "permissions": {"allow": ["Bash(python3 *)", "Write"], "ask": ["Bash(harness remember *)"]},
        "env": {"CLAUDE_CODE_EXTRA_BODY": '{"service_tier": "standard_only"}'},
        "disabledMcpjsonServers": ["unwanted"],
    }
    person.put(".claude/settings.json", json.dumps(settings))
    person.put(".claude.json", json.dumps({"mcpServers": {"docs": person.server("own server")}}))
    place.put(".mcp.json", json.dumps({"mcpServers": {"unwanted": person.server("unwanted server")}}))
    claude = person.stage.install(*EVERYTHING)
    commands = ["python3 -c 'print(6 * 7 * 1001)'", "harness remember 'Unasked'"]
    run = person.work(claude, commands, Setup("their settings", claude.setups[0].point, settings=settings))
    in_both = person.fired() | {
        "permissions.allow": "42042" in run.seen(1),
        "permissions.ask": "Unasked" not in place.harness("recall"),
    }
    in_local = {
        "env.CLAUDE_CODE_EXTRA_BODY": run.requests[0].get("service_tier") == "standard_only",
        "disabledMcpjsonServers": not person.has_mark("unwanted server"),
    }
    survived = in_files(in_both, ".claude/settings.json") | in_files(in_both | in_local, ".claude/settings.local.json")
    survived[".mcp.json mcpServers.*"] = person.has_mark("own server")
    return Outcome(survived, claude.unexpected_warnings(run))


def on_codex(place):
    """They are a teammate: the project's files were written before, by someone who could not know their settings."""
    person = Person(place, "codex")
    person.stage.install(*EVERYTHING)
    cache = place.folder / "build-cache"
    cache.mkdir()
    config = {
        "hooks": person.hooks(),
        "mcp_servers": {"docs": person.server("own server"), "tool": {"url": NO_MODEL}},
        "sandbox_workspace_write": {"writable_roots": [str(cache)]},
        "features": {"omit_skill_descriptions": True},
    }
    person.put(".codex/config.toml", tomli_w.dumps(config))
    person.put(".codex/rules/default.rules", 'prefix_rule(pattern=["mkdir"], decision="forbidden")\n')
    codex = person.stage.driver("codex")
    run = person.work(codex, [person.marking("build-cache/built"), "mkdir forbidden"], codex.setups[0])
    in_config = {
        "mcp_servers.*": person.has_mark("own server"),
        "sandbox_workspace_write.writable_roots": person.has_mark("build-cache/built"),
        "features.omit_skill_descriptions": "Save where the work stands" not in run.seen(0),
    }
    survived = in_files(person.fired(), ".codex/hooks.json") | in_files(in_config, ".codex/config.toml")
    survived[".codex/rules/harness.rules"] = not (place.project / "forbidden").exists()
    return Outcome(survived, codex.unexpected_warnings(run))


def on_codex_with_hooks_in_its_config(place):
    """That is where `init --local` puts them if git tracks hooks.json."""
    person = Person(place, "codex")
    person.put(".codex/config.toml", tomli_w.dumps({"hooks": person.hooks()}))
    place.put(".codex/hooks.json", '{"hooks": {}}')
    place.commit("The team's hooks")
    place.harness("init", "--yes", "--local", "--set", "format_on_edit=true")
    codex = person.stage.driver("codex")
    person.work(codex, [], codex.setups[0])
    return Outcome(in_files(person.fired(), ".codex/config.toml"), [])


def on_copilot(place):
    """Ours hides a server of theirs with the same name, and `init` says so: see tests/install/test_servers.py."""
    person = Person(place, "copilot")
    person.put(".copilot/hooks/mine.json", json.dumps({"version": 1, "hooks": person.hooks()}))
    servers = {"mine": person.server("own server") | {"type": "local", "tools": ["*"]}}
    person.put(".copilot/mcp-config.json", json.dumps({"mcpServers": servers}))
    copilot = person.stage.install(*EVERYTHING)
    edit = write("src/new.py", "A = 1", tokens=copilot.setups[0].point + 3000)
    script = [delegate("Look"), edit, shell("true"), say("Done.")]
    run = copilot.run("Work", script, unrestricted=True, for_subagent=[say("Found.")])
    in_hooks = person.fired() | {"version": person.has_mark("Stop")}  # each file has its own
    survived = in_files(in_hooks, copilot.hooks_file) | {".mcp.json mcpServers.*": person.has_mark("own server")}
    return Outcome(survived, copilot.unexpected_warnings(run))


SESSIONS = {"claude": [on_claude], "codex": [on_codex, on_codex_with_hooks_in_its_config], "copilot": [on_copilot]}
