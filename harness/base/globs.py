"""Matching a project-relative path against a path, a folder or a glob."""

import os

_MOST_ALTERNATIVES = 256


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern or "{" in pattern


def matches(pattern: str, path: str) -> bool:
    """Tell whether the pattern names the path or a folder above it. A glob with no slash applies in every folder."""
    return any(_matches(plain, path) for plain in alternatives(pattern))


def met(patterns: list[str], paths: list[str], folders: list[str], *, ignore_case: bool) -> list[str]:
    """Return the patterns that match one of the paths, or that one of the folders may hold."""
    fold = str.casefold if ignore_case else str
    paths = list(map(fold, paths))
    folders = list(map(fold, folders))

    def is_met(plain: str) -> bool:
        return any(_matches(plain, path) for path in paths) or any(_may_hold(folder, plain) for folder in folders)

    return [pattern for pattern in patterns if any(is_met(fold(plain)) for plain in alternatives(pattern))]


def may_reach(folder: str, pattern: str) -> bool:
    """Tell whether the pattern could match anything at all in or below this folder, in any letter case."""
    return any(_may_reach(folder.casefold(), plain.casefold()) for plain in alternatives(pattern))


def alternatives(pattern: str) -> list[str]:
    """Return the plain globs that a pattern stands for, with `~`, `{a,b}` and `**.py` spelt out."""
    if pattern.startswith("~"):
        pattern = os.path.expanduser(pattern)
    choices = [pattern]
    if "{" in pattern:
        choices += brace_choices(pattern, _MOST_ALTERNATIVES)
    return [_with_whole_double_stars(choice) if "**" in choice else choice for choice in choices]


def _with_whole_double_stars(pattern: str) -> str:
    parts = [f"**/{part[1:]}" if part.startswith("**") and part != "**" else part for part in pattern.split("/")]
    return "/".join(parts)


def _matches(pattern: str, path: str) -> bool:
    anchored = "/" in pattern.rstrip("/")
    pattern = pattern.removeprefix("./").rstrip("/") or "."
    if pattern in (".", path) or path.startswith(pattern + "/"):
        return True
    if not is_glob(pattern):
        return False
    if path.startswith("/") and not pattern.startswith("/"):
        return False
    pattern_parts = pattern.split("/") if anchored else ["**", pattern]
    return _match_parts(pattern_parts, path.split("/"))


def _may_hold(folder: str, pattern: str) -> bool:
    names = [name for name in folder.split("/") if name]
    pattern_parts = pattern.removeprefix("./").removeprefix("/").split("/")
    if folder.startswith("/") != pattern.startswith("/") or len(names) >= len(pattern_parts):
        return False
    return all(part != "**" and _match_name(part, name) for part, name in zip(pattern_parts, names, strict=False))


def _may_reach(folder: str, pattern: str) -> bool:
    if folder.startswith("/") != pattern.startswith("/"):
        return False
    if pattern == "." or (is_glob(pattern) and "/" not in pattern.rstrip("/")):
        return True
    names = [name for name in folder.split("/") if name]
    for part, name in zip(pattern.removeprefix("./").strip("/").split("/"), names, strict=False):
        if part == "**":
            break
        if not _match_name(part, name):
            return False
    return True


def _match_parts(pattern_parts: list[str], names: list[str]) -> bool:
    """Follow all ways of matching at once. Trying them in turn takes exponential time with several `**`."""
    depths = [0]  # how many names the parts so far can have used, in rising order
    for part in pattern_parts:
        if part == "**":
            depths = list(range(depths[0], len(names) + 1))
        else:
            depths = [depth + 1 for depth in depths if depth < len(names) and _match_name(part, names[depth])]
        if not depths:
            return False
    return True


def _match_name(pattern: str, name: str) -> bool:
    if pattern == name:  # `[id]` is also a real folder's name in web frameworks
        return True
    if not is_glob(pattern):
        return False
    head, _, tail = pattern.partition("*")
    if "*" in pattern and not is_glob(head + tail):  # the usual case, without compiling anything
        return len(name) >= len(head + tail) and name.startswith(head) and name.endswith(tail)
    from fnmatch import fnmatchcase

    return fnmatchcase(name, pattern)


# Brace lists, as in `src/{a,b}.py`.


def brace_choices(word: str, most: int) -> list[str]:
    """Return the words that a shell makes of this one, but no more than `most`."""
    found: list[str] = []
    waiting = [word]
    while waiting and len(found) < most:
        current = waiting.pop()
        if made := _opened(current, most):
            waiting += reversed(made)
        else:
            found.append(current)
    return list(dict.fromkeys(found)) if len(found) < most else found


def _opened(word: str, most: int) -> list[str]:
    """Return one word for each item of the first list that closes, or none if there is no list."""
    openings = []
    for at, character in enumerate(word):
        if character == "{":
            openings.append(at)
        elif character == "}" and openings:
            start = openings.pop()
            items = _items(word[start + 1 : at], most)
            if items and word[start - 1 : start] != "$":
                return [word[:start] + item + word[at + 1 :] for item in items[:most]]
    return []


def _items(inside: str, most: int) -> list[str]:
    if "," in inside:
        return inside.split(",")
    first, _, last = inside.partition("..")
    if not (first.isdecimal() and last.isdecimal()) or len(inside) > 40:
        return []
    low, high = sorted((int(first), int(last)))
    width = len(first) if first.startswith("0") else 0
    return [str(number).zfill(width) for number in range(low, min(high + 1, low + most))]
