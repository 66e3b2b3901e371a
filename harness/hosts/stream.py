"""The one stream of steps: a transcript of any host, read from a saved cursor."""

import os
import time
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from typing import TypedDict, TypeVar, cast

from harness import hosts
from harness.base import HarnessError, Json, files, filled, fingerprint, is_plain_name, jsonl, steps
from harness.base.clock import PROCESSOR_TIME, Deadline
from harness.base.steps import TOOK_EFFECT, Step

_Shape = TypeVar("_Shape", bound=Mapping[str, object])
_SAMPLE = 256  # bytes
_MOST_LINES_TO_RECOGNISE = 500
_BUFFER = 1 << 17  # bytes; many lines are longer than the usual one
_LONG_LINE = 16_000  # bytes
_SECONDS_FOR_A_LINE = 4.0  # of the ten that a host gives a hook


class Fork(TypedDict):
    """Where a forked session's history is. All is empty for a session that is no fork."""

    parent: str
    session: str  # its own id, if the copied rows bear the parent's
    copied: int  # the offset after the rows that it copied
    base: str  # the parent's transcript, if it copied none, until that has been read
    base_end: int  # the offset in that at which it was forked
    base_cursor: Json


class Cursor(TypedDict):
    """How far a transcript has been read. It is saved, so it holds nothing unredacted."""

    offset: int
    identity: str  # tells whether the file is still the one that was read
    oversized: int  # the number of lines that were too long to read
    unreadable: int  # the number of lines that were no JSON, or made the parser fail
    fork: Fork | None  # None before the session's first row
    parser: Json  # the state of the host's `Transcript`
    skill_folders: dict[str, str]  # the folder of each skill loaded so far, to its name


def host_of(path: str) -> str:
    """Return the host that wrote this transcript."""
    with open(path, "rb") as file:
        for line, _ in islice(jsonl.lines_forwards(file, 0), _MOST_LINES_TO_RECOGNISE):
            row = jsonl.parse(line or b"") or {}
            for host in hosts.NAMES:
                if hosts.transcript(host).recognises(row):
                    return host
    *others, last = (hosts.facts(host).TITLE for host in hosts.NAMES)
    titles = f"{', '.join(others)} or {last}"
    raise HarnessError(f"{path} is not a {titles} transcript. Give an uncompressed .jsonl file, in UTF-8.")


def fill_in(saved: Json, blank: _Shape) -> _Shape:
    """Give `saved` the value of `blank` wherever its own is missing or damaged, and return it with that shape."""
    for key, value in blank.items():
        is_damaged = value is not None and type(saved.get(key)) is not type(value)
        if key not in saved or is_damaged:
            saved[key] = value
        elif value and isinstance(value, dict):
            fill_in(saved[key], value)
    return cast(_Shape, saved)


def load_cursor(saved: Cursor | Json) -> Cursor:
    """Complete a saved cursor in place, and return it. An empty one stands at the start."""
    return fill_in(cast(Json, saved), filled(Cursor))


def continues(path: str, cursor: Cursor | Json) -> bool:
    """Return False if the file was replaced or got shorter, so that the cursor means nothing."""
    place = load_cursor(cursor.copy())
    with open(path, "rb", buffering=0) as file:
        return place["identity"] == _identity(file.fileno(), place["offset"])


def read(host: str, path: str, cursor: Cursor | Json, seconds: float = float("inf")) -> Iterator[Step]:
    """Yield the steps after `cursor`, and move it along. Any split into calls gives the same steps."""
    return _Reading(host, path, cursor, time.monotonic() + seconds).steps(float("inf"))


def whole(path: str) -> Iterator[Step]:
    """Return all steps of a transcript of any host."""
    return read(host_of(path), path, {})


class _Reading:
    def __init__(self, host: str, path: str, cursor: Cursor | Json, deadline: float) -> None:
        self.host = host
        self.path = path
        self.place = load_cursor(cursor)
        self.deadline = deadline
        self.parser = hosts.transcript(host, self.place["parser"])

    def steps(self, last_offset: float) -> Iterator[Step]:
        place = self.place
        has_own_file = cache(self._has_own_file)
        with open(self.path, "rb", buffering=_BUFFER) as file:
            for line, end in jsonl.lines_forwards(file, place["offset"]):
                is_half_written = line is not None and not line.endswith(b"\n") and jsonl.parse(line) is None
                if end > last_offset or is_half_written:
                    break
                if (fork := place["fork"]) and fork["base"]:
                    yield from self._parents_steps(fork)
                    if fork["base"]:
                        break
                place["offset"] = end
                if line is None:
                    place["oversized"] += 1
                elif not self.parser.is_noise(line):
                    for step in map(self._placed, self._steps_in_time(line)):
                        if not has_own_file(step.get("agent")):
                            yield step
                if time.monotonic() > self.deadline:
                    break
            place["identity"] = _identity(file.fileno(), place["offset"])

    def _parents_steps(self, fork: Fork) -> Iterator[Step]:
        """Yield the history of a fork that holds no copy of it, and forget the parent's file once that is done."""
        if os.access(fork["base"], os.R_OK):
            parent = _Reading(self.host, fork["base"], fork["base_cursor"], self.deadline)
            for step in parent.steps(fork["base_end"]):
                if step["kind"] != "session":
                    step["inherited"] = True
                    yield step
            has_more = parent.place["offset"] < min(fork["base_end"], files.size(fork["base"]))
            if has_more and time.monotonic() > self.deadline:
                return
        fork["base"] = ""
        fork["base_cursor"] = {}

    def _placed(self, step: Step) -> Step:
        """Give a step what only other files tell: whether it is a fork's copy."""
        fork = self.place["fork"]
        if step["kind"] == "session":
            fork = self.place["fork"] = fork or self.parser.fork_of(self.path)
            step["parent"] = step["parent"] or fork["parent"]
            step["session"] = fork["session"] or step["session"]
        elif fork and self.place["offset"] <= fork["copied"]:
            step["inherited"] = True
        return step

    def _has_own_file(self, agent: object) -> bool:
        """Return whether a subagent's own transcript tells in full the work of which this one has an echo."""
        if not agent:
            return False
        beside = files.names(os.path.dirname(os.path.abspath(self.path)))
        return agent in self.parser.subagents(self.path) or any(name.endswith(f"-{agent}.jsonl") for name in beside)

    def _steps_in_time(self, line: bytes) -> list[Step]:
        """Pass over a line that takes too long. The host would kill the hook, and the next one would meet it again."""
        if len(line) < _LONG_LINE:
            return self._steps_of_line(line)
        with Deadline(_SECONDS_FOR_A_LINE, PROCESSOR_TIME):
            return self._steps_of_line(line)
        self.place["unreadable"] += 1
        return []

    def _steps_of_line(self, line: bytes) -> list[Step]:
        row = jsonl.parse(line)
        try:
            parsed = None if row is None else self.parser.read(row)
        except (AttributeError, LookupError, TypeError, ValueError):
            parsed = None
        if parsed is None and line.strip():
            self.place["unreadable"] += 1
        found = [each for step in parsed or () for each in self._follow_skills(step)]
        for step in found:
            step["ts"] = step["ts"] or jsonl.text_at(row, "timestamp")
            if step["kind"] == "call":
                step["ended"] = jsonl.text_at(row, "timestamp")
        return found

    def _follow_skills(self, step: Step) -> list[Step]:
        """Return the step, then the skills and their docs that it read. Note each skill's folder."""
        if step["kind"] == "skill" and not is_skill_name(step["skill"]):
            return []
        found = [step]
        if step["kind"] == "call" and step["outcome"] in TOOK_EFFECT and not step["agent"]:
            for path in step["reads"]:
                found += steps_for_read(path, self.place["skill_folders"], self.parser.facts["cwd"])
        for each in found:
            each["inherited"] = step["inherited"]
            if each["kind"] == "skill" and each["folder"]:
                self.place["skill_folders"][each["folder"]] = each["skill"]
        return found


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
        # One that is kept in the work itself is a file like any other.
        is_outside = cwd and "/skills/" in folder and not path.startswith(cwd.replace("\\", "/") + "/")
        skill = loaded.get(folder) or skill_at(path)[0] or (folder.rpartition("/")[2] if is_outside else "")
        return [steps.skill(skill, folder)] if is_skill_name(skill) else []
    holders = [holder for holder in loaded if path.startswith(holder + "/")]
    skill = loaded[max(holders, key=len)] if holders else skill_at(path)[0]
    stem = file.rpartition(".")[0] or file
    doc = stem.replace(" ", "-")
    return [steps.doc(skill, doc)] if is_skill_name(skill) and _is_name(doc) else []


def skill_at(path: str) -> tuple[str, str]:
    """Return the name and folder of the installed skill that holds this file, or two empty strings."""
    parts = path.split("/")
    at = max((at for at, part in enumerate(parts[:-2]) if part == "skills"), default=0)
    below_host = _below_host_folder(parts[:at])
    if below_host is None:
        return "", ""
    name_at = at + 2 if parts[at + 1] == ".system" else at + 1
    if parts[-1] == "SKILL.md":  # skills may be kept in groups
        name_at = len(parts) - 2
    if name_at == len(parts) - 1:
        return "", ""
    name = parts[name_at]
    if len(below_host) > 1 and below_host[0] == "plugins":  # `cache/<marketplace>/<pack>/<version>`, or `.../<pack>`
        is_versioned = below_host[1] == "cache" and len(below_host) == 5
        name = f"{below_host[-2 if is_versioned else -1]}:{name}".removeprefix(":")
    return name, "/".join(parts[: name_at + 1])


def _below_host_folder(parts: list[str]) -> list[str] | None:
    """Return the folders between a host's own and `skills`, or None if that is in no host's folder."""
    for at in reversed(range(len(parts))):
        if parts[at : at + 2] == ["plugins", "cache"]:  # the host's home may have any name
            return parts[at:]
        of_any_host = map(hosts.facts, hosts.NAMES)  # an agent may read another host's
        if any(parts[at] in (each.FOLDER, each.SKILLS_FOLDER.partition("/")[0]) for each in of_any_host):
            return None if parts[at + 1 : at + 2] == ["worktrees"] else parts[at + 1 :]
    return None


def _is_name(name: str) -> bool:
    """Return whether the name is plain, with the letters of any script allowed."""
    return is_plain_name("".join("x" if character.isalnum() else character for character in name))
