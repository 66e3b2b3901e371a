"""The one stream of steps: a transcript of any host, read from a saved cursor."""

from __future__ import annotations

import os
import time

from harness import hosts
from harness.base import jsonl, lines
from harness.base.errors import HarnessError
from harness.base.text import fingerprint
from harness.hosts import parsing, skill_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from harness.base.shapes import Json, Step
    from harness.hosts.shapes import Cursor

_SAMPLE = 256  # bytes
_MOST_LINES_TO_RECOGNISE = 500


def host_of(path: str) -> str:
    """Return the host that wrote this transcript."""
    with open(path, "rb") as file:
        for number, (line, _) in enumerate(lines.forwards(file, 0)):
            row = jsonl.parse(line or b"") or {}
            for host in hosts.NAMES:
                if hosts.transcript(host).recognises(row):
                    return host
            if number > _MOST_LINES_TO_RECOGNISE:
                break
    titles = " or ".join(hosts.facts(host).TITLE for host in hosts.NAMES)
    raise HarnessError(f"{path} is not a {titles} transcript. Give an uncompressed .jsonl file, in UTF-8.")


def load_cursor(saved: Cursor | Json) -> Cursor:
    """Complete a saved cursor in place, and return it. An empty one stands at the start."""
    blank: Cursor = {"offset": 0, "identity": "", "oversized": 0, "parser": {}, "skill_folders": {}}
    return parsing.fill_in(saved, blank)  # type: ignore[arg-type]


def continues(path: str, cursor: Cursor | Json) -> bool:
    """Return False if the file was replaced or got shorter, so that the cursor means nothing."""
    place = load_cursor(cursor.copy())
    with open(path, "rb", buffering=0) as file:
        return place["identity"] == _identity(file.fileno(), place["offset"])


def read(host: str, path: str, cursor: Cursor | Json, seconds: float = float("inf")) -> Iterator[Step]:
    """Yield the steps after `cursor`, and move it along. Any split into calls gives the same steps."""
    deadline = time.monotonic() + seconds
    place = load_cursor(cursor)
    parser = hosts.transcript(host)
    read_row = parser.row_reader(place["parser"])
    with open(path, "rb") as file:
        for line, end in lines.forwards(file, place["offset"]):
            if line is not None and _is_half_written(line):
                break
            place["offset"] = end
            if line is None:
                place["oversized"] += 1
            elif not parser.is_noise(line):
                yield from _steps_of_line(line, read_row, place["skill_folders"])
            if time.monotonic() > deadline:
                break
        place["identity"] = _identity(file.fileno(), place["offset"])


def whole(path: str) -> Iterator[Step]:
    """Return all steps of a transcript of any host."""
    return read(host_of(path), path, {})


def _is_half_written(line: bytes) -> bool:
    return not line.endswith(b"\n") and jsonl.parse(line) is None


def _steps_of_line(line: bytes, read_row: Callable[[Json], list[Step]], skill_folders: dict[str, str]) -> list[Step]:
    row = jsonl.parse(line)
    if not row:
        return []
    try:
        parsed = read_row(row)
    except (AttributeError, LookupError, TypeError, ValueError):
        return []  # a row of a shape that we do not know
    steps = []
    for step in parsed:
        steps += _follow_skills(step, skill_folders)
    for step in steps:
        step["ts"] = step["ts"] or jsonl.text_at(row, "timestamp")
    return steps


def _follow_skills(step: Step, skill_folders: dict[str, str]) -> list[Step]:
    """Return the step, then the skills and their docs that it read. Note each skill's folder."""
    if step["kind"] == "skill" and not skill_paths.is_skill_name(step["skill"]):
        return []
    steps = [step]
    if step["kind"] == "call" and step["outcome"] == "ok":
        for path in step["reads"]:
            steps += skill_paths.steps_for_read(path, skill_folders)
    for each in steps:
        if each["kind"] == "skill" and each["folder"]:
            skill_folders[each["folder"]] = each["skill"]
    return steps


def _identity(descriptor: int, offset: int) -> str:
    """Return a fingerprint of the first and the last bytes before `offset`."""
    size = min(_SAMPLE, offset)
    return fingerprint(os.pread(descriptor, size, 0) + os.pread(descriptor, size, offset - size))
