"""The errors that hooks have logged, since a host shows none of them."""

import os
import time
from collections.abc import Iterator
from typing import cast

from harness.base import clock, files, jsonl
from harness.install.shapes import Finding, HookError
from harness.project import Project, health

_MOST_SHOWN = 10
_LONGEST_RUN = 60  # seconds; after that a living process is another one with the same id
_BLANK = HookError(ts="", where="", cause="", harmless=False)
_SHOWN_FOR = 30 * clock.DAY


def recent(project: Project) -> list[HookError]:
    """Return the errors of the last day, each cause once."""
    rows = jsonl.read(health.error_log(None)) + jsonl.read(health.error_log(project))
    errors = [cast(HookError, {**_BLANK, **row}) for row in rows] + _unfinished(project)
    since = clock.ago(clock.DAY)
    by_cause = {error["cause"]: error for error in errors if error["ts"] > since}
    return list(by_cause.values())[-_MOST_SHOWN:]


def clear(project: Project) -> None:
    files.remove(health.error_log(project))
    files.remove(health.error_log(None))
    for path in _left_behind(project):
        files.remove(path)


def clear_those(project: Project, piece: str) -> None:
    """Forget the errors whose cause has been mended."""
    jsonl.drop_rows(health.error_log(project), lambda error: piece in jsonl.text_at(error, "cause"))


def finding(error: HookError) -> Finding:
    return Finding(
        what=f"Hook error at {clock.to_the_minute(error['ts'])} ({error['where']}): {error['cause']}",
        fix="Remove the cause, then run `harness doctor --clear`.",
    )


def _unfinished(project: Project) -> list[HookError]:
    found = []
    for path in _left_behind(project):
        where = " ".join(os.path.basename(path).split(".")[:2])
        cause = (
            f"The hook {where} started and did not finish. It ran into the host's timeout, or was killed, "
            "as it is when a turn or a batch of calls is cut short."
        )
        found.append(HookError(ts=clock.stamp(files.modified(path)), where=where, cause=cause, harmless=False))
    return sorted(found, key=lambda error: error["ts"])


def _left_behind(project: Project) -> list[str]:
    folder = health.running_folder(project)
    paths = [f"{folder}/{name}" for name in files.names(folder)]
    return [path for path in paths if not _is_running(path)]


def _is_running(path: str) -> bool:
    process = path.rpartition(".")[2]
    if not process.isdecimal() or time.time() - files.modified(path) > _LONGEST_RUN:
        return False
    return health.is_running(int(process))


# Programs that ran our hooks and are no host. The hooks stay out of their sessions.


def strangers(project: Project) -> Iterator[Finding]:
    folder = health.callers_folder(project)
    for caller in files.names(folder):
        age = time.time() - files.modified(f"{folder}/{caller}")
        if age < _SHOWN_FOR:
            yield Finding(
                what=f"{caller} called our hooks {clock.age_in_words(age)}. It is no host of harness, so they did "
                "nothing: its sessions get no memory, are not recorded, and no rule holds in them.",
                fix="MCP is its way in to memory and history: add `harness mcp` to its MCP servers. "
                "`harness doctor --clear` forgets this note.",
            )


def clear_callers(project: Project) -> None:
    folder = health.callers_folder(project)
    for caller in files.names(folder):
        files.remove(f"{folder}/{caller}")
