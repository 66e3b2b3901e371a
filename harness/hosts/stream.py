"""The one stream of steps: a transcript of any host, read from a saved cursor."""

import os
import time
from collections.abc import Callable, Iterator
from functools import cache, partial

from harness import hosts
from harness.base import HarnessError, Json, files, fingerprint, is_plain_name, jsonl, steps
from harness.base.clock import PROCESSOR_TIME, Deadline
from harness.base.steps import TOOK_EFFECT, Step
from harness.hosts import parsing
from harness.hosts.parsing import Cursor, Fork

_SAMPLE = 256  # bytes
_MOST_LINES_TO_RECOGNISE = 500
_LONG_LINE = 16_000  # bytes
_SECONDS_FOR_A_LINE = 4.0  # of the ten that a host gives a hook


def host_of(path: str) -> str:
    """Return the host that wrote this transcript."""
    with open(path, "rb") as file:
        for number, (line, _) in enumerate(jsonl.lines_forwards(file, 0)):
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
        for line, end in jsonl.lines_forwards(file, place["offset"]):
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
    if step["kind"] == "skill" and not is_skill_name(step["skill"]):
        return []
    steps = [step]
    if step["kind"] == "call" and step["outcome"] in TOOK_EFFECT and not step["agent"]:
        for path in step["reads"]:
            steps += steps_for_read(path, skill_folders, cwd)
    for each in steps:
        each["inherited"] = step["inherited"]
        if each["kind"] == "skill" and each["folder"]:
            skill_folders[each["folder"]] = each["skill"]
    return steps


def _identity(descriptor: int, offset: int) -> str:
    """Return a fingerprint of the first and the last bytes before `offset`."""
    size = min(_SAMPLE, offset)
    return fingerprint(os.pread(descriptor, size, 0) + os.pread(descriptor, size, offset - size))


# Telling a skill's files from the project's own.


def is_skill_name(name: str) -> bool:
    """Return whether this is a `name` or a `pack:name`."""
    return name.count(":") <= 1 and all(map(_is_name, name.split(":")))


def steps_for_read(path: str, loaded: dict[str, str], cwd: str = "") -> list[Step]:
    """Return the skill or the doc that this file is. `loaded` has the skills seen so far, which may stand anywhere."""
    path = path.replace("\\", "/")
    folder, _, file = path.rpartition("/")
    if file == "SKILL.md":
        skill = loaded.get(folder) or skill_at(path)[0] or _skill_outside(folder, cwd.replace("\\", "/"))
        return [steps.skill(skill, folder)] if is_skill_name(skill) else []
    holders = [holder for holder in loaded if path.startswith(holder + "/")]
    skill = loaded[max(holders, key=len)] if holders else skill_at(path)[0]
    stem = file.rpartition(".")[0] or file
    doc = stem.replace(" ", "-")
    return [steps.doc(skill, doc)] if is_skill_name(skill) and _is_name(doc) else []


def _skill_outside(folder: str, cwd: str) -> str:
    """Return the name of a skill that is kept anywhere but in the work itself, where it is a file like any other."""
    is_outside = bool(cwd) and not f"{folder}/".startswith(f"{cwd}/")
    return folder.rpartition("/")[2] if is_outside and "/skills/" in folder else ""


def skill_at(path: str) -> tuple[str, str]:
    """Return the name and folder of the installed skill that holds this file, or two empty strings."""
    parts = path.split("/")
    at = max((at for at, part in enumerate(parts[:-2]) if part == "skills"), default=0)
    below_host = _below_host_folder(parts[:at])
    if below_host is None:
        return "", ""
    if parts[-1] == "SKILL.md":  # skills may be kept in groups
        name_at = len(parts) - 2
    elif parts[at + 1] == ".system":
        name_at = at + 2
    else:
        name_at = at + 1
    if name_at == len(parts) - 1:
        return "", ""
    pack = _pack_of(below_host)
    return f"{pack}:{parts[name_at]}" if pack else parts[name_at], "/".join(parts[: name_at + 1])


def _below_host_folder(parts: list[str]) -> list[str] | None:
    """Return the folders between a host's own and `skills`, or None if that is in no host's folder."""
    for at in reversed(range(len(parts))):
        if parts[at : at + 2] == ["plugins", "cache"]:  # the host's home may have any name
            return parts[at:]
        if _is_host_folder(parts[at]):
            return None if parts[at + 1 : at + 2] == ["worktrees"] else parts[at + 1 :]
    return None


def _pack_of(parts: list[str]) -> str:
    """Return the plugin at `plugins/cache/<marketplace>/<pack>/<version>` or at `plugins/.../<pack>`."""
    if len(parts) < 2 or parts[0] != "plugins":
        return ""
    is_versioned = parts[1] == "cache" and len(parts) == 5
    return parts[-2] if is_versioned else parts[-1]


def _is_host_folder(name: str) -> bool:
    """Return whether any host keeps skills or plugins in such a folder: an agent may read another host's."""
    return any(name in (facts.FOLDER, facts.SKILLS_FOLDER.partition("/")[0]) for facts in map(hosts.facts, hosts.NAMES))


def _is_name(name: str) -> bool:
    """Return whether the name is plain, with the letters of any script allowed."""
    return is_plain_name("".join("x" if character.isalnum() else character for character in name))
