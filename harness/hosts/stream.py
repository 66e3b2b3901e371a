"""The one stream of steps: a transcript of any host, read from a saved cursor."""

import os
import time
from collections.abc import Callable, Iterator
from functools import cache, partial

from harness import hosts
from harness.base import files, jsonl, lines
from harness.base.errors import HarnessError
from harness.base.shapes import TOOK_EFFECT, Json, Step
from harness.base.text import fingerprint
from harness.hosts import parsing, skill_paths
from harness.hosts.shapes import Cursor, Fork

_SAMPLE = 256  # bytes
_MOST_LINES_TO_RECOGNISE = 500
_LONG_LINE = 16_000  # bytes
_SECONDS_FOR_A_LINE = 4.0  # of the ten that a host gives a hook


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
    *others, last = (hosts.facts(host).TITLE for host in hosts.NAMES)
    titles = f"{', '.join(others)} or {last}"
    raise HarnessError(f"{path} is not a {titles} transcript. Give an uncompressed .jsonl file, in UTF-8.")


def load_cursor(saved: Cursor | Json) -> Cursor:
    """Complete a saved cursor in place, and return it. An empty one stands at the start."""
    blank: Cursor = {
        "offset": 0,
        "identity": "",
        "oversized": 0,
        "unreadable": 0,
        "fork": None,
        "parser": {},
        "skill_folders": {},
    }
    return parsing.fill_in(saved, blank)  # type: ignore[arg-type]


def continues(path: str, cursor: Cursor | Json) -> bool:
    """Return False if the file was replaced or got shorter, so that the cursor means nothing."""
    place = load_cursor(cursor.copy())
    with open(path, "rb", buffering=0) as file:
        return place["identity"] == _identity(file.fileno(), place["offset"])


def read(host: str, path: str, cursor: Cursor | Json, seconds: float = float("inf")) -> Iterator[Step]:
    """Yield the steps after `cursor`, and move it along. Any split into calls gives the same steps."""
    return _read(host, path, load_cursor(cursor), time.monotonic() + seconds, float("inf"))


def _read(host: str, path: str, place: Cursor, deadline: float, last_offset: float) -> Iterator[Step]:
    parser = hosts.transcript(host)
    read_row = parser.row_reader(place["parser"])
    has_own_file = cache(partial(_has_own_file, host, path))
    with open(path, "rb") as file:
        for line, end in lines.forwards(file, place["offset"]):
            if end > last_offset or _is_half_written(line):
                break
            if (fork := place["fork"]) and fork["base"]:
                yield from _parents_steps(host, fork, deadline)
                if fork["base"]:
                    break
            place["offset"] = end
            if line is None:
                place["oversized"] += 1
            elif not parser.is_noise(line):
                for step in _placed(_steps_in_time(line, read_row, place), host, path, place):
                    if not has_own_file(step.get("agent")):
                        yield step
            if time.monotonic() > deadline:
                break
        place["identity"] = _identity(file.fileno(), place["offset"])


def whole(path: str) -> Iterator[Step]:
    """Return all steps of a transcript of any host."""
    return read(host_of(path), path, {})


def _is_half_written(line: bytes | None) -> bool:
    return line is not None and not line.endswith(b"\n") and jsonl.parse(line) is None


def _parents_steps(host: str, fork: Fork, deadline: float) -> Iterator[Step]:
    """Yield the history of a fork that holds no copy of it, and forget the parent's file once that is done."""
    if os.access(fork["base"], os.R_OK):
        place = load_cursor(fork["base_cursor"])
        for step in _read(host, fork["base"], place, deadline, fork["base_end"]):
            if step["kind"] != "session":
                step["inherited"] = True
                yield step
        if time.monotonic() > deadline and place["offset"] < min(fork["base_end"], files.size(fork["base"])):
            return
    fork["base"] = ""
    fork["base_cursor"] = {}


def _placed(steps: list[Step], host: str, path: str, place: Cursor) -> Iterator[Step]:
    """Yield a line's steps with what only other files tell: whether they are a fork's copy."""
    for step in steps:
        if step["kind"] == "session":
            fork = place["fork"] = place["fork"] or hosts.transcript(host).fork_of(path)
            step["parent"] = step["parent"] or fork["parent"]
            step["session"] = fork["session"] or step["session"]
        elif place["fork"] and place["offset"] <= place["fork"]["copied"]:
            step["inherited"] = True
        yield step


def _has_own_file(host: str, path: str, agent: object) -> bool:
    """Return whether a subagent's own transcript tells in full the work of which this one has an echo."""
    if not agent:
        return False
    if agent in hosts.transcript(host).subagents(path):
        return True
    return any(name.endswith(f"-{agent}.jsonl") for name in files.names(os.path.dirname(os.path.abspath(path))))


def _steps_in_time(line: bytes, read_row: Callable[[Json], list[Step]], place: Cursor) -> list[Step]:
    """Pass over a line that takes too long. The host would kill the hook, and the next one would meet it again."""
    if len(line) < _LONG_LINE:
        return _steps_of_line(line, read_row, place)
    from harness.base.deadline import PROCESSOR_TIME, Deadline

    with Deadline(_SECONDS_FOR_A_LINE, PROCESSOR_TIME):
        return _steps_of_line(line, read_row, place)
    place["unreadable"] += 1
    return []


def _steps_of_line(line: bytes, read_row: Callable[[Json], list[Step]], place: Cursor) -> list[Step]:
    row = jsonl.parse(line)
    if row is None:
        if line.strip():
            place["unreadable"] += 1
        return []
    try:
        parsed = read_row(row)
    except (AttributeError, LookupError, TypeError, ValueError):
        place["unreadable"] += 1
        return []
    steps = []
    for step in parsed:
        steps += _follow_skills(step, place["skill_folders"], jsonl.text_at(place["parser"]["facts"], "cwd"))
    for step in steps:
        step["ts"] = step["ts"] or jsonl.text_at(row, "timestamp")
        if step["kind"] == "call":
            step["ended"] = jsonl.text_at(row, "timestamp")
    return steps


def _follow_skills(step: Step, skill_folders: dict[str, str], cwd: str) -> list[Step]:
    """Return the step, then the skills and their docs that it read. Note each skill's folder."""
    if step["kind"] == "skill" and not skill_paths.is_skill_name(step["skill"]):
        return []
    steps = [step]
    if step["kind"] == "call" and step["outcome"] in TOOK_EFFECT and not step["agent"]:
        for path in step["reads"]:
            steps += skill_paths.steps_for_read(path, skill_folders, cwd)
    for each in steps:
        each["inherited"] = step["inherited"]
        if each["kind"] == "skill" and each["folder"]:
            skill_folders[each["folder"]] = each["skill"]
    return steps


def _identity(descriptor: int, offset: int) -> str:
    """Return a fingerprint of the first and the last bytes before `offset`."""
    size = min(_SAMPLE, offset)
    return fingerprint(os.pread(descriptor, size, 0) + os.pread(descriptor, size, offset - size))
