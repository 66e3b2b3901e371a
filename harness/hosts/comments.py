"""Telling an edit that changes nothing but comments, after which no check is expected."""

_COMMENT_STARTS = ("// ", "/// ", "# ", "/* ", "/** ", "* ", "*/", "-- ")


def are_all_that_changed(old: str, new: str) -> bool:
    """Tell whether a replacement leaves every line of code as it was."""
    return bool(old) and _code_in(old) == _code_in(new)


def are_all_in_diff(diff: str) -> bool:
    """Tell whether a diff adds and removes nothing but comments."""
    changed = [line[1:] for line in diff.splitlines() if line.startswith(("+", "-"))]
    return bool(changed) and not _code_in("\n".join(changed))


def _code_in(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not f"{line.strip()} ".startswith(_COMMENT_STARTS)]
