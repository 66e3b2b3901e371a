"""Joining the hook managers that write git's hook anew from a config of their own: lefthook and simple-git-hooks."""

import json
import os
import re
import tomllib
from collections.abc import Iterator

import yaml

from harness.base import BOM, Json, files
from harness.base.jsonl import object_at
from harness.guard import gate
from harness.guard.gate import GATE_MARK, LEFTHOOK_CONFIGS, LEFTHOOK_LOCAL_CONFIGS
from harness.install import text_edit
from harness.install.plan import Plan

_HOOK = "pre-commit"
_SIMPLE = "simple-git-hooks"
_SIMPLE_CONFIGS = (f".{_SIMPLE}.json", f"{_SIMPLE}.json", "package.json")
_ADDED = "  # added by harness"  # on a parent key, which goes again once nothing is left below it
_YAML = (".yml", ".yaml")
_PARENTS = ("pre-commit", "commands")


def join_lefthook(plan: Plan) -> bool:
    """Plan the gate as one of its commands: in the team's config, or else in this person's. Return whether it is."""
    shared = _existing(plan, LEFTHOOK_CONFIGS)
    if not shared:
        return False
    own_default = f"{plan.project.top}/{LEFTHOOK_LOCAL_CONFIGS[0]}"
    candidates = [shared[0], (_existing(plan, LEFTHOOK_LOCAL_CONFIGS) or [own_default])[0]]
    if any(_has_command(plan, path) for path in candidates):
        return True
    for path in candidates:
        text = plan.read(path)
        joined = _with_command(plan, path, text or "")
        if joined and plan.may_change(path):
            plan.write(path, joined)
            if text is None:
                _hide(plan, [f"/{os.path.basename(path)}"])
            return True
    return False


def join_simple_git_hooks(plan: Plan) -> bool:
    """Plan the gate's line before its command. Return whether its config has the line."""
    line = gate.hook_line(plan.project)
    path, content, hooks = next(_simple_configs(plan), ("", {}, {}))
    command = hooks.get(_HOOK, "")
    if not path or not isinstance(command, str):
        return False
    if line not in command and plan.may_change(path):
        hooks[_HOOK] = line + command
        _rewrite(plan, path, content)
    return line in hooks.get(_HOOK, "")


def leave(plan: Plan) -> None:
    """Plan the gate's removal from the configs of both."""
    line = gate.hook_line(plan.project)
    for path, content, hooks in _simple_configs(plan):
        if line in str(hooks.get(_HOOK)) and plan.may_change(path):
            hooks[_HOOK] = hooks[_HOOK].replace(line, "")
            if not hooks[_HOOK]:
                del hooks[_HOOK]
            _rewrite(plan, path, content)
    for path in _existing(plan, (*LEFTHOOK_CONFIGS, *LEFTHOOK_LOCAL_CONFIGS)):
        if _has_command(plan, path) and plan.may_change(path):
            _remove_command(plan, path)


def _existing(plan: Plan, names: tuple[str, ...]) -> list[str]:
    """Return the files of these names. One that links out of the repository may serve others too, and is left out."""
    top = plan.project.top + "/"
    return [top + name for name in names if os.path.isfile(top + name) and os.path.realpath(top + name).startswith(top)]


def _hide(plan: Plan, patterns: list[str]) -> None:
    plan.set_block(f"{plan.project.common_dir}/info/exclude", patterns, "harness for lefthook")


def _parsed(path: str, text: str) -> Json | None:
    """Return the config, or None if it cannot be read. Saying why is its own tool's job."""
    parse = yaml.safe_load if path.endswith(_YAML) else tomllib.loads if path.endswith(".toml") else json.loads
    try:
        content = parse(text.removeprefix(BOM)) or {}
    except (ValueError, yaml.YAMLError):
        return None
    return content if isinstance(content, dict) else None


def _rewritten(path: str, text: str, content: Json) -> str:
    body = text.removeprefix(BOM)
    rewrite = text_edit.rewrite_toml if path.endswith(".toml") else text_edit.rewrite_json
    return text.removesuffix(body) + rewrite(body, content)


def _rewrite(plan: Plan, path: str, content: Json) -> None:
    plan.write(path, _rewritten(path, plan.read(path) or "", content))


def _command_name(plan: Plan) -> str:
    return "harness" + re.sub(r"\W", "-", plan.project.subfolder)


def _commands(content: Json | None) -> Json:
    return object_at(object_at(content, _HOOK), "commands")


def _has_command(plan: Plan, path: str) -> bool:
    command = _commands(_parsed(path, plan.read(path) or "")).get(_command_name(plan))
    return GATE_MARK in str(command)


def _with_command(plan: Plan, path: str, text: str) -> str | None:
    """Return the config with our command and no other change, or None if it cannot be given that."""
    name = _command_name(plan)
    line = gate.hook_line(plan.project)
    content = _parsed(path, text)
    if content is None or name in _commands(content):
        return None
    wanted = content | {_HOOK: object_at(content, _HOOK) | {"commands": _commands(content) | {name: {"run": line}}}}
    joined = _yaml_with_command(text, name, line) if path.endswith(_YAML) else _rewritten(path, text, wanted)
    return joined if _parsed(path, joined) == wanted else None


def _remove_command(plan: Plan, path: str) -> None:
    text = plan.read(path) or ""
    if path.endswith(_YAML):
        rest = _yaml_without_command(text, _command_name(plan))
        was_ours = not rest and path.endswith(LEFTHOOK_LOCAL_CONFIGS)
        plan.write(path, None if was_ours else rest)
        if was_ours:
            _hide(plan, [])
        return
    content = _parsed(path, text) or {}
    del content[_HOOK]["commands"][_command_name(plan)]
    if not content[_HOOK]["commands"]:
        del content[_HOOK]["commands"]
    if not content[_HOOK]:
        del content[_HOOK]
    _rewrite(plan, path, content)


def _simple_configs(plan: Plan) -> Iterator[tuple[str, Json, Json]]:
    """Yield the path and the content of each JSON config, and the part of it that names the hooks."""
    for path in _existing(plan, _SIMPLE_CONFIGS):
        content = _parsed(path, files.read_text(path)) or {}
        hooks = content.get(_SIMPLE) if path.endswith("/package.json") else content
        if content and isinstance(hooks, dict):
            yield path, content, hooks


def _yaml_with_command(text: str, name: str, run: str) -> str:
    """Return the text with the command. The caller checks the result, since a flow mapping takes no new line."""
    lines = text.splitlines(keepends=True)
    ending = "\r\n" if "\r\n" in text else "\n"
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += ending
    at = len(lines)
    column = 0
    missing = list(_PARENTS)
    for key, value in _nodes_along(text, _PARENTS):
        missing.pop(0)
        at = key.start_mark.line + 1
        has_members = isinstance(value, yaml.MappingNode) and value.value
        column = value.value[0][0].start_mark.column if has_members else key.start_mark.column + 2
    added = [*(f"{key}:{_ADDED}" for key in missing), f"{name}:", "run: |", run.strip()]
    lines[at:at] = [" " * (column + 2 * depth) + line + ending for depth, line in enumerate(added)]
    return "".join(lines)


def _yaml_without_command(text: str, name: str) -> str:
    keys = (*_PARENTS, name)
    for depth in range(len(keys), 0, -1):
        found = list(_nodes_along(text, keys[:depth]))
        if len(found) < depth:
            break
        start = found[-1][0].start_mark
        lines = text.splitlines(keepends=True)
        end = start.line + 1
        while end < len(lines) and lines[end].strip() and not lines[end][: start.column + 1].strip():
            end += 1
        is_our_empty_parent = _ADDED.strip() in lines[start.line] and not found[-1][1].value
        if depth == len(keys) or is_our_empty_parent:
            text = "".join(lines[: start.line] + lines[end:])
    return text


def _nodes_along(text: str, keys: tuple[str, ...]) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """Yield the nodes of the key and the value at each step, as far as the keys exist."""
    node = yaml.compose(text, yaml.SafeLoader)
    for name in keys:
        members = node.value if isinstance(node, yaml.MappingNode) else []
        key, node = next((each for each in members if each[0].value == name), (None, None))
        if key and node:
            yield key, node
