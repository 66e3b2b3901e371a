"""An MCP server as Codex wants it. Codex expands no `${VAR}`, and passes on only the variables that are named."""

import re
import shlex

from harness.base.shapes import Json

_VARIABLE = re.compile(r"\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}", re.ASCII)


def table(server: Json) -> tuple[Json, list[str]]:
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
