"""What a commit, or the working tree, added to each file, and which of them a line came with.

Git is asked only about commits. Given the working tree, it would run the filters that the repository's config names.
"""

import ast
import difflib
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from harness.base import UsageError, files, one_line
from harness.base.redact import redact, redacted_line
from harness.base.steps import line_hash
from harness.project import Project, git

_WHOLE_FILES = "--unified=1000000"
_LARGEST_FILE = 5_000_000
_MOST_DELETED = 20  # of the files that an uncommitted one may have been renamed from
_HEADER = re.compile(r"\n--- (.+)\n\+\+\+ (?!/dev/null)(.+)\n@@.*\n")
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) (\d+) \d+.*?^(?:previous \S+ ([^\n]+)\n)?filename ([^\n]+)", re.M | re.S)


class Commit(NamedTuple):
    hash: str
    title: str
    authored: float
    committed: float
    parent: str


class File(NamedTuple):
    """A file as a change left it. Its lines are hashes, and are counted from 0."""

    path: str
    old_path: str  # empty for a new file
    lines: list[str]
    old_lines: list[str]
    kept: dict[int, int]  # where each line that the change did not add stood before
    asked: list[int]


class Change(NamedTuple):
    commit: Commit | None  # None for the working tree
    parent: Commit | None
    files: list[File]


def commit_named(project: Project, name: str) -> Commit | None:
    if name.startswith("-") or not name.isprintable():
        return None
    arguments = ("show", "--no-patch", "--format=%H%n%at%n%ct%n%P%n%s", f"{name}^{{commit}}", "--")
    rows = git.attempt(project.root, *arguments, offline=True).stdout.split("\n")
    if len(rows) != 6 or ".." in name:  # a range names several
        return None
    full, authored, committed, parents, title, _ = rows
    return Commit(full, redacted_line(title, 200), float(authored), float(committed), parents.partition(" ")[0])


def of_commit(project: Project, commit: Commit, *paths: str) -> Change:
    """Return what the commit changed, in all files or in these, with each added line asked about."""
    options = ("--format=", "--relative", "--diff-merges=first-parent", _WHOLE_FILES)
    literal = [f":(literal){path}" for path in paths]
    shown = git.run(project.root, "show", *options, commit.hash, "--", *literal, offline=True)
    changed = []
    for section in f"\n{shown}".split("\ndiff --git ")[1:]:
        if header := _HEADER.search(section):
            old_path, path = ("" if name == "/dev/null" else _unquoted(name)[2:] for name in header.groups())
            changed.append(_file(path, old_path, section[header.end() :].split("\n")))
    return Change(commit, commit_named(project, commit.parent) if commit.parent else None, changed)


def of_lines(project: Project, path: str, first: int, last: int | None) -> list[Change]:
    """Return the changes that brought these lines of a file, counted from 1, each with its own lines asked about."""
    lines = _text_of(project, path).removesuffix("\n").split("\n")
    if first > len(lines):
        raise UsageError(f"{path} ends at line {len(lines)}.")
    head = commit_named(project, "HEAD")
    old_path, old_lines = _committed_as(project, head, path, lines) if head else ("", [])
    file = _file(path, old_path, list(_diff_rows(old_lines, lines)))
    return list(_traced(project, Change(None, head, [file]), list(range(len(lines)))[first - 1 : last]))


@lru_cache(maxsize=2)
def paths_in(project: Project, commit: Commit) -> list[str]:
    return git.run(project.root, "ls-tree", "-r", "-z", "--name-only", commit.hash, offline=True).split("\0")[:-1]


def _traced(project: Project, change: Change, asked: list[int]) -> Iterator[Change]:
    """Yield the change if it added some of the lines, and follow the others into the commits before it."""
    file = change.files[0]
    asked = [at for at in asked if at < len(file.lines) and file.lines[at]]
    if added := [at for at in asked if at not in file.kept]:
        yield change._replace(files=[file._replace(asked=added)])
    older = [file.kept[at] for at in asked if at in file.kept]
    if not older or not change.parent:
        return
    for (name, path, old_path), places in _blamed(project, change.parent, file.old_path, older).items():
        if commit := commit_named(project, name):
            earlier = of_commit(project, commit, path, old_path or path)
            if same := [each for each in earlier.files if each.path == path]:
                yield from _traced(project, earlier._replace(files=same), places)


def _blamed(project: Project, commit: Commit, path: str, places: list[int]) -> dict[tuple[str, str, str], list[int]]:
    """Return where the lines stood in the commits that they came with, by commit, path and the path before that."""
    starts = sorted(set(places) - {at + 1 for at in places})
    ends = sorted(set(places) - {at - 1 for at in places})
    ranges = [f"-L{start + 1},{end + 1}" for start, end in zip(starts, ends, strict=True)]
    options = ("--line-porcelain", "--no-textconv", "--no-ignore-revs-file", "-w")
    shown = git.run(project.root, "blame", *options, *ranges, commit.hash, "--", path, offline=True)
    found: dict[tuple[str, str, str], list[int]] = {}
    for name, number, *from_top in _BLAMED.findall(shown):
        old_path, then = (_unquoted(each).removeprefix(f"{project.subfolder}/"[1:]) for each in from_top)
        found.setdefault((name, then, old_path), []).append(int(number) - 1)
    return found


def _file(path: str, old_path: str, rows: list[str]) -> File:
    """Read a diff of the whole file. A line that was only formatted counts as kept, as does a rare one that moved."""
    file = File(path, old_path, [], [], {}, [])
    removed: dict[str, list[int]] = {}  # since the last line of context
    changed = map(line_hash, _redacted([row[1:] for row in rows if row.startswith(("-", "+"))]))
    for row in rows:
        if row.startswith(" "):
            removed = {}
            file.kept[len(file.lines)] = len(file.old_lines)
            file.lines.append(line_hash(row))
            file.old_lines.append(file.lines[-1])
        elif row.startswith("-"):
            file.old_lines.append(next(changed))
            removed.setdefault(file.old_lines[-1], []).append(len(file.old_lines) - 1)
        elif row.startswith("+"):
            file.lines.append(next(changed))
            if places := removed.get(file.lines[-1]):
                file.kept[len(file.lines) - 1] = places.pop(0)
    counts = Counter(file.lines + file.old_lines)
    old_places = {line: at for at, line in enumerate(file.old_lines)}
    for at, line in enumerate(file.lines):
        if line in old_places and counts[line] == 2:
            file.kept.setdefault(at, old_places[line])
        elif line and at not in file.kept:
            file.asked.append(at)
    return file


def _redacted(lines: list[str]) -> list[str]:
    """Redact them together, as an edit's were, unless a mask then takes the place of several."""
    together = redact("\n".join(lines)).split("\n")
    return together if len(together) == len(lines) else list(map(redact, lines))


def _diff_rows(old: list[str], new: list[str]) -> Iterator[str]:
    matcher = difflib.SequenceMatcher(None, [line.strip() for line in old], [line.strip() for line in new])
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        if kind == "equal":
            yield from (f" {line}" for line in new[start:end])
        else:
            yield from (f"-{line}" for line in old[old_start:old_end])
            yield from (f"+{line}" for line in new[start:end])


def _text_of(project: Project, path: str) -> str:
    real = os.path.realpath(os.path.join(project.root, path))
    if not real.startswith(f"{os.path.realpath(project.root)}/"):
        raise UsageError(f"{one_line(path, 200)} is outside the project.")
    if not os.path.isfile(real) or files.size(real) > _LARGEST_FILE:
        raise UsageError(f"{one_line(path, 200)} is not a file of this project, or is over 5 MB.")
    return files.read_bytes(real).decode(errors="surrogateescape")


def _committed_as(project: Project, head: Commit, path: str, lines: list[str]) -> tuple[str, list[str]]:
    """Return the file's path and lines in the last commit. A rename may be uncommitted too."""
    if old := _lines_in(project, head, path):
        return path, old
    deleted = [each for each in paths_in(project, head) if not os.path.lexists(f"{project.root}/{each}")]
    deleted.sort(key=lambda each: os.path.basename(each) != os.path.basename(path))
    for each in deleted[:_MOST_DELETED]:
        old = _lines_in(project, head, each)
        if 2 * len(set(old) & set(lines)) > len(set(old)):
            return each, old
    return "", []


def _lines_in(project: Project, commit: Commit, path: str) -> list[str]:
    text = git.attempt(project.root, "cat-file", "blob", f"{commit.hash}:./{path}", offline=True).stdout
    return text.removesuffix("\n").split("\n") if text else []


def _unquoted(name: str) -> str:
    """Git writes an odd path as a string of C, and ends one that has a space with a tab."""
    name = name.removesuffix("\t")
    return str(ast.literal_eval(name)) if name.startswith('"') else name
