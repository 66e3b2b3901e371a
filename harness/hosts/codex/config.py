"""The files that wire Codex."""

import json
import re
import shlex
import tomllib

from harness.base import Json
from harness.base.jsonl import object_at
from harness.hosts import setup
from harness.hosts.codex import CODEX, CONFIG, SERVER_SUFFIX, settings_in
from harness.hosts.setup import OffLimits, Target, TemplateValues
from harness.project import Project

_HOOKS = ".codex/hooks.json"
_VARIABLE = re.compile(r"\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}", re.ASCII)


class Config(setup.Config):
    TRUST_STEP = 'start `codex` here, trust the folder, then approve the hooks under "Hooks need review" or in /hooks.'
    REVIEWER_TEMPLATE = "reviewer.toml"
    REVIEWER_ENDING = ".toml"
    USER_TRUST_STEP = 'start `codex` anywhere, and approve the hooks under "Hooks need review" or in /hooks.'
    RUNS_BOTH_LEVELS = True
    SKILL_NAME_PREFIX = "harness-"  # of two skills with one name, `$name` loads neither

    def targets(self, project: Project, values: TemplateValues, off_limits: OffLimits) -> list[Target]:
        tables, notes = _server_tables(project, values["servers"])
        config = tomllib.loads(self.render("config.toml", {**values, "server_tables": tables}))
        hooks = json.loads(self.render("hooks.json", values))
        if off_limits and off_limits(_HOOKS) and not off_limits(CONFIG):
            return [Target(CONFIG, config | hooks, notes=notes)]  # either file may hold hooks
        return [Target(CONFIG, config, notes=notes), Target(_HOOKS, hooks)]

    def files(self, values: TemplateValues) -> dict[str, str]:
        return super().files(values) | {".codex/rules/harness.rules": self.render("harness.rules", values)}

    def user_files(self, values: TemplateValues) -> dict[str, str]:
        return {f"{CODEX.home()}/rules/harness.rules": self.render("harness.rules", values)}


# An MCP server as Codex wants it. Codex expands no `${VAR}`, and passes on only the variables that are named.


def _server_tables(project: Project, wanted: list[Json]) -> tuple[dict[str, Json], list[str]]:
    """Return the tables by name, and notes for the user on what is left out."""
    present = object_at(settings_in(f"{project.root}/{CONFIG}", "mcp_servers"), "mcp_servers")
    tables = {}
    notes = []
    for server in wanted:
        name = server["name"]
        mode = {"default_tools_approval_mode": "approve" if server.get("no_prompt") else "prompt"}
        if present.get(name) not in (None, _keys_of_first_release(server) | mode):
            notes.append(f"Kept your own mcp_servers.{name} in {CONFIG}, and added no second one.")
        elif "command" in server:
            tables[name + SERVER_SUFFIX] = _program(server) | mode
        elif _VARIABLE.search(server["url"]):
            notes.append(f"Codex does not get the server {name}: it cannot put a variable into a url.")
        else:
            entry, left_out = _address(server)
            tables[name + SERVER_SUFFIX] = entry | mode
            way_out = "Put the header's whole value into one variable."
            notes += [f"Codex does not send {name} the header {header}. {way_out}" for header in left_out]
    return tables, notes


def _keys_of_first_release(server: Json) -> Json:
    """Return what 0.1.0 wrote for the server, under its bare name."""
    renamed = {"headers": "http_headers"}
    return {renamed.get(key, key): value for key, value in server.items() if key not in ("name", "no_prompt")}


def _address(server: Json) -> tuple[Json, list[str]]:
    """Return the keys of a remote server, and the headers that Codex has no way to fill in."""
    entry: Json = {key: server[key] for key in ("url", "bearer_token_env_var") if key in server}
    left_out = []
    for header, value in server.get("headers", {}).items():
        scheme, _, token = value.partition(" ")
        bearer = _VARIABLE.fullmatch(token) if (header.lower(), scheme.lower()) == ("authorization", "bearer") else None
        if whole := _VARIABLE.fullmatch(value):
            entry.setdefault("env_http_headers", {})[header] = whole["name"]
            if whole["default"]:
                entry.setdefault("http_headers", {})[header] = whole["default"]
        elif bearer and bearer["default"] is None:
            entry.setdefault("bearer_token_env_var", bearer["name"])
        elif _VARIABLE.search(value):
            left_out.append(header)
        else:
            entry.setdefault("http_headers", {})[header] = value
    return entry, left_out


def _program(server: Json) -> Json:
    """Return the keys of a local server. One that names variables is started by a shell, which fills them in."""
    words = [server["command"], *server.get("args", [])]
    variables: dict[str, str] = server.get("env", {})
    named = {match["name"] for text in (*words, *variables.values()) for match in _VARIABLE.finditer(text)}
    if not named:
        return {key: server[key] for key in ("command", "args", "env") if key in server}
    # They are set by `export`, since other users of the machine can read a program's arguments.
    exports = [_for_shell(f"{name}={value}") for name, value in variables.items()]
    lines = [f"set -- {' '.join(map(_for_shell, words))}"]
    if exports:
        lines.append(f"export {' '.join(exports)}")
    lines.append('exec "$@"')
    return {"command": "sh", "args": ["-c", "; ".join(lines)], "env_vars": sorted(named)}


def _for_shell(text: str) -> str:
    """Return one word of shell in which the variables are expanded, and nothing else is."""
    word = ""
    while match := _VARIABLE.search(text):
        before = shlex.quote(text[: match.start()]) if match.start() else ""
        default = re.sub(r'([\\"$`])', r"\\\1", match["default"] or "")
        word += f'{before}"${{{match["name"]}:-{default}}}"'
        text = text[match.end() :]
    return word + shlex.quote(text) if text or not word else word
