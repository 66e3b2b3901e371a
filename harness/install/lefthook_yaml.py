"""Adding a command to lefthook's YAML and taking it out, with every other line left as it was written."""

import yaml

_ADDED = "  # added by harness"  # on a parent key, which goes again once nothing is left below it
_PARENTS = ("pre-commit", "commands")


def with_command(text: str, name: str, run: str) -> str:
    """Return the text with the command. The caller checks the result, since a flow mapping takes no new line."""
    lines = text.splitlines(keepends=True)
    ending = "\r\n" if "\r\n" in text else "\n"
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += ending
    at, column = len(lines), 0
    missing = list(_PARENTS)
    for key, value in _path(text, _PARENTS):
        missing.pop(0)
        at = key.start_mark.line + 1
        has_members = isinstance(value, yaml.MappingNode) and value.value
        column = value.value[0][0].start_mark.column if has_members else key.start_mark.column + 2
    added = [*(f"{key}:{_ADDED}" for key in missing), f"{name}:", "run: |", run.strip()]
    lines[at:at] = [" " * (column + 2 * depth) + line + ending for depth, line in enumerate(added)]
    return "".join(lines)


def without_command(text: str, name: str) -> str:
    keys = (*_PARENTS, name)
    for depth in range(len(keys), 0, -1):
        found = _path(text, keys[:depth])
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


def _path(text: str, keys: tuple[str, ...]) -> list[tuple[yaml.Node, yaml.Node]]:
    """Return the nodes of the key and the value at each step, as far as the keys exist."""
    found = []
    node = yaml.compose(text, yaml.SafeLoader)
    for name in keys:
        members = node.value if isinstance(node, yaml.MappingNode) else []
        member = next((each for each in members if each[0].value == name), None)
        if not member:
            break
        found.append(member)
        node = member[1]
    return found
