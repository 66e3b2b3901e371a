"""Banned patterns in the lines that a commit adds."""

import ast
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.base import globs
from harness.base.redact import redacted_line
from harness.project import Ban, Project, git

_DIFF = ("diff", "--cached", "--relative", "-U0", "--no-prefix", "--text")
_OWN = ["constitution.md", ".harness"]  # these spell out the patterns


class _Line(NamedTuple):
    path: str
    number: int
    text: str


def violations(project: Project, bans: list[Ban]) -> list[str]:
    """Return a finding for each staged new line that matches a ban."""
    lines = _lines_to_check(project)
    found = []
    for ban in bans:
        pattern = re.compile(ban["pattern"])
        given = ban.get("paths") or "."
        places = [given] if isinstance(given, str) else given
        for path, number, text in lines:
            if pattern.search(text) and _is_within(path, places) and not _is_within(path, _OWN):
                why = redacted_line(ban["why"], 300)
                found.append(f"{redacted_line(path, 300)}:{number}: {why}\n    {redacted_line(text, 160)}")
    return found


def _is_within(path: str, places: list[str]) -> bool:
    return any(globs.matches(place, path) for place in places)


def _lines_to_check(project: Project) -> list[_Line]:
    added = list(_added_lines(project))
    binary = {line.path for line in added if "\0" in line.text}  # by content: `-diff` in .gitattributes hides nothing
    added = [line for line in added if line.path not in binary]
    if not os.path.exists(f"{project.git_dir}/MERGE_HEAD"):
        return added
    own = set(_added_lines(project, "MERGE_HEAD"))  # what the other branch brings is not this commit's doing
    return [line for line in added if line in own]


def _added_lines(project: Project, *against: str) -> Iterator[_Line]:
    diff = git.run(project.root, *_DIFF, *against)
    path = ""
    number = 0
    in_header = False
    for line in diff.split("\n"):
        if line.startswith("diff --git "):
            in_header = True
        elif in_header and line.startswith("+++ "):
            name = line.removeprefix("+++ ").rstrip("\t")
            path = ast.literal_eval(name) if name.startswith('"') else name  # git's quoting is that of C
        elif hunk := re.match(r"@@ -\S+ \+(\d+)", line):
            in_header = False
            number = int(hunk[1])
        elif not in_header and line.startswith("+"):
            yield _Line(path, number, line[1:].removesuffix("\r").removeprefix("\ufeff"))
            number += 1
