"""The one stream of steps: a transcript of any host, read from a saved cursor."""

from __future__ import annotations

import os
import time

from harness import hosts
from harness.base import jsonl, lines
from harness.base import steps as neutral
from harness.base.errors import HarnessError
from harness.base.text import fingerprint
from harness.hosts import skill_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.base.shapes import Json, Step

_SAMPLE = 256


def host_of(path: str) -> str:
    with open(path, "rb") as file:
        for number, (line, _) in enumerate(lines.forwards(file, 0)):
            row = jsonl.parse(line or b"") or {}
            for host in hosts.NAMES:
                if hosts.transcript(host).recognises(row):
                    return host
            if number > 500:
                break
    titles = " or ".join(hosts.facts(host).TITLE for host in hosts.NAMES)
    raise HarnessError(f"{path} is not a {titles} transcript. Give an uncompressed .jsonl file, in UTF-8.")


def continues(path: str, cursor: Json) -> bool:
    """False if the file was replaced or got shorter, so that the cursor means nothing."""
    with open(path, "rb", buffering=0) as file:
        return bool(cursor.get("identity") == _identity(file.fileno(), cursor.get("offset", 0)))


def read(host: str, path: str, cursor: Json, seconds: float = float("inf")) -> Iterator[Step]:
    """Steps after `cursor`, which is moved along. Any split into calls gives the same steps."""
    parser, deadline = hosts.transcript(host), time.monotonic() + seconds
    state, loaded = cursor.setdefault("parser", {}), cursor.setdefault("skill_folders", {})
    with open(path, "rb") as file:
        for line, end in lines.forwards(file, cursor.setdefault("offset", 0)):
            row = None
            if line is None:
                cursor["oversized"] = cursor.get("oversized", 0) + 1
            elif not line.endswith(b"\n"):
                if (row := jsonl.parse(line)) is None:
                    break  # still being written
            elif not parser.is_noise(line):
                row = jsonl.parse(line)
            cursor["offset"] = end
            if row:
                try:
                    steps = parser.steps(row, state)
                except (AttributeError, LookupError, TypeError, ValueError):
                    steps = []  # a row of a shape that we do not know
                yield from _with_skills(steps, loaded, row.get("timestamp"))
            if time.monotonic() > deadline:
                break
        cursor["identity"] = _identity(file.fileno(), cursor["offset"])


def whole(path: str) -> Iterator[Step]:
    return read(host_of(path), path, {})


def _with_skills(steps: list[Step], loaded: dict[str, str], moment: object) -> Iterator[Step]:
    for step in steps:
        derived = [step]
        if step.get("outcome") == "ok":
            derived += [found for path in step.get("reads", ()) for found in skill_paths.steps_for_read(path, loaded)]
        for each in derived:
            each.setdefault("ts", moment if isinstance(moment, str) else "")
            if each["kind"] == "skill":
                if not skill_paths.is_skill_name(each["skill"]):
                    continue
                if each.get("folder"):
                    loaded[each["folder"]] = each["skill"]
            yield neutral.loaded(each) or each


def _identity(descriptor: int, offset: int) -> str:
    size = min(_SAMPLE, offset)
    return fingerprint(os.pread(descriptor, size, 0) + os.pread(descriptor, size, offset - size))
