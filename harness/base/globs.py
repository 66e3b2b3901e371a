"""Matching a project-relative path against a path, a folder or a glob."""


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def matches(pattern: str, path: str) -> bool:
    """A pattern also covers all below what it names. A glob with no slash applies in every folder."""
    anchored = "/" in pattern.rstrip("/")
    pattern = pattern.removeprefix("./").rstrip("/") or "."
    if pattern in (".", path) or path.startswith(pattern + "/"):
        return True
    if (
        "*" in pattern
        and not is_glob(start := pattern.partition("*")[0])
        and anchored
        and not f"{path}/".startswith(start)
    ):
        return False  # most rules end here
    if not is_glob(pattern) or (path.startswith("/") and not pattern.startswith("/")):
        return False
    return _match(pattern.split("/") if anchored else ["**", pattern], path.split("/"))


def may_hold(folder: str, pattern: str) -> bool:
    """Whether the pattern names something below this folder in particular. The project's root is "" here."""
    parts, patterns = [part for part in folder.split("/") if part], pattern.removeprefix("./").split("/")
    pairs = zip(patterns, parts, strict=False)
    return (
        not folder.startswith("/")
        and len(parts) < len(patterns)
        and all(each != "**" and _match_name(each, part) for each, part in pairs)
    )


def _match(patterns: list[str], parts: list[str]) -> bool:
    if not patterns:
        return True
    if patterns[0] == "**":
        return any(_match(patterns[1:], parts[skip:]) for skip in range(len(parts) + 1))
    return bool(parts) and _match_name(patterns[0], parts[0]) and _match(patterns[1:], parts[1:])


def _match_name(pattern: str, name: str) -> bool:
    if pattern == name or not is_glob(pattern):  # `[id]` is also a real folder's name in web frameworks
        return pattern == name
    head, _, tail = pattern.partition("*")
    if not is_glob(head + tail):  # the usual case, without compiling anything
        return len(name) >= len(head + tail) and name.startswith(head) and name.endswith(tail)
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern)
