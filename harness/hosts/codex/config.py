"""The files that wire Codex."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable

from harness.base import Json
from harness.base import files as own_files
from harness.base.jsonl import object_at
from harness.hosts.codex import FOLDER, SERVER_SUFFIX, home
from harness.hosts.events import TemplateValues
from harness.hosts.setup import Target, marked_as_global
from harness.project import USER_FOLDER, Project
from harness.project.rendering import render

TRUST_STEP = 'start `codex` here, trust the folder, then approve the hooks under "Hooks need review" or in /hooks.'
SERVER_STEP = ""
COMMAND = f"~/{USER_FOLDER}/bin/harness"  # its login shell resets PATH
_CONFIG = f"{FOLDER}/config.toml"
_HOOKS = f"{FOLDER}/hooks.json"
USER_TRUST_STEP = 'start `codex` anywhere, and approve the hooks under "Hooks need review" or in /hooks.'
RUNS_BOTH_LEVELS = True
SKILL_NAME_PREFIX = "harness-"  # of two skills with one name, `$name` loads neither
_VARIABLE = re.compile(r"\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}", re.ASCII)


def targets(project: Project, values: TemplateValues, off_limits: Callable[[str], bool] | None) -> list[Target]:
    tables, notes = _server_tables(project, values["servers"])
    config = tomllib.loads(render("cli_configs/codex/config.toml", **values, server_tables=tables))
    hooks = json.loads(render("cli_configs/codex/hooks.json", **values))
    if off_limits and off_limits(_HOOKS) and not off_limits(_CONFIG):
        return [Target(_CONFIG, config | hooks, notes=notes)]  # either file may hold hooks
    return [Target(_CONFIG, config, notes=notes), Target(_HOOKS, hooks)]


def files(values: TemplateValues) -> dict[str, str]:
    template = "cli_configs/codex/reviewer.toml"
    reviewers = {reviewer_file(each["name"]): render(template, **each) for each in values["reviewers"]}
    return reviewers | {f"{FOLDER}/rules/harness.rules": render("cli_configs/codex/harness.rules", **values)}


def reviewer_file(name: str) -> str:
    return f"{FOLDER}/agents/{name}.toml"


def _server_tables(project: Project, wanted: list[Json]) -> tuple[dict[str, Json], list[str]]:
    """Return the tables by name, and notes for the user."""
    present = _servers_in(f"{project.root}/{_CONFIG}")
    tables = {}
    notes = []
    for server in wanted:
        name = server["name"]
        if present.get(name) not in (None, table_of_first_release(server)):
            notes.append(f"Kept your own mcp_servers.{name} in {_CONFIG}, and added no second one.")
            continue
        table, left_out = server_table(server)
        notes += left_out
        if table:
            tables[name + SERVER_SUFFIX] = table
    return tables, notes


def _servers_in(path: str) -> Json:
    try:
        return object_at(tomllib.loads(own_files.read_text(path)), "mcp_servers")
    except tomllib.TOMLDecodeError:
        return {}  # the merge names the line


# The files that wire Codex for every project of one person.


def user_targets(values: TemplateValues) -> list[Target]:
    hooks = marked_as_global(render("cli_configs/codex/hooks.json", **values))
    return [Target(f"{home()}/hooks.json", json.loads(hooks))]


def user_files(values: TemplateValues) -> dict[str, str]:
    return {f"{home()}/rules/harness.rules": render("cli_configs/codex/harness.rules", **values)}


def user_skill_file(name: str) -> str:
    return f"{home()}/skills/{name}/SKILL.md"


# An MCP server as Codex wants it. Codex expands no `${VAR}`, and passes on only the variables that are named.


def server_table(server: Json) -> tuple[Json, list[str]]:
    """Return the server's table, which is empty if Codex cannot be given it, and notes on what is left out."""
    mode = {"default_tools_approval_mode": _approval_mode(server)}
    if "command" in server:
        return _program(server) | mode, []
    if _VARIABLE.search(server["url"]):
        return {}, [f"Codex does not get the server {server['name']}: it cannot put a variable into a url."]
    entry, left_out = _address(server)
    way_out = "Put the header's whole value into one variable."
    notes = [f"Codex does not send {server['name']} the header {header}. {way_out}" for header in left_out]
    return entry | mode, notes


def table_of_first_release(server: Json) -> Json:
    """Return what 0.1.0 wrote for the server, under its bare name."""
    entry = {key: value for key, value in server.items() if key not in ("name", "no_prompt", "headers")}
    if "headers" in server:
        entry["http_headers"] = server["headers"]
    return entry | {"default_tools_approval_mode": _approval_mode(server)}


def _approval_mode(server: Json) -> str:
    return "approve" if server.get("no_prompt") else "prompt"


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
    pieces: list[str | re.Match[str]] = []
    position = 0
    for match in _VARIABLE.finditer(text):
        pieces.append(text[position : match.start()])
        pieces.append(match)
        position = match.end()
    pieces.append(text[position:])
    return "".join(_piece_for_shell(piece) for piece in pieces if piece) or "''"


def _piece_for_shell(piece: str | re.Match[str]) -> str:
    if isinstance(piece, str):
        return shlex.quote(piece)
    default = re.sub(r'([\\"$`])', r"\\\1", piece["default"] or "")
    return f'"${{{piece["name"]}:-{default}}}"'
