"""Banned patterns in the lines that a commit adds."""

import ast
import os
import re
from collections.abc import Iterator

from harness.base import globs
from harness.base.redact import redacted_line
from harness.base.shapes import Json
from harness.project import git
from harness.project.paths import Project

_DIFF = ("diff", "--cached", "--relative", "-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix")
_OWN = ("constitution.md", ".harness")  # these spell out the patterns


def violations(project: Project, bans: list[Json]) -> list[str]:
    added = list(_added_lines(project))
    binary = {path for path, _, line in added if "\0" in line}  # by content: `-diff` in .gitattributes hides nothing
    added = [line for line in added if line[0] not in binary]
    if os.path.exists(f"{project.git_dir}/MERGE_HEAD"):  # what the other branch brings is not this commit's doing
        own = set(_added_lines(project, "MERGE_HEAD"))
        added = [line for line in added if line in own]
    found = []
    for ban in bans:
        pattern, places = re.compile(ban["pattern"]), ban.get("paths") or ["."]
        places = [places] if isinstance(places, str) else places
        for path, number, line in added:
            if pattern.search(line) and _within(path, places) and not _within(path, _OWN):
                found.append(
                    f"{redacted_line(path, 300)}:{number}: {redacted_line(ban['why'], 300)}\n    {redacted_line(line, 160)}"
                )
    return found


def _within(path: str, places: tuple[str, ...] | list[str]) -> bool:
    return any(globs.matches(place, path) for place in places)


def _added_lines(project: Project, *against: str) -> Iterator[tuple[str, int, str]]:
    path, number, in_header = "", 0, False
    for line in git.run(project.root, *_DIFF, "--inter-hunk-context=0", "--text", *against).split("\n"):
        if line.startswith("diff --git "):
            in_header = True
        elif in_header and line.startswith("+++ "):
            path = line[4:].rstrip("\t")
            path = ast.literal_eval(path) if path.startswith('"') else path  # git quotes as C does
        elif hunk := re.match(r"@@ -\S+ \+(\d+)", line):
            in_header, number = False, int(hunk[1])
        elif not in_header and line.startswith("+"):
            yield path, number, line[1:].removesuffix("\r").removeprefix("\ufeff")
            number += 1
