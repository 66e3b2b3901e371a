"""The errors that hooks have logged, since a host shows none of them."""

import os
import time

from harness.base import clock, files, filled, jsonl
from harness.install.doctor.report import Findings
from harness.project import Project, health
from harness.project.health import LoggedError

_MOST_SHOWN = 10
_LONGEST_RUN = 60  # seconds; after that a living process is another one with the same id
_SHOWN_FOR = 30 * clock.DAY


def recent(project: Project) -> list[LoggedError]:
    """Return the errors of the last day, each cause once."""
    rows = jsonl.read(health.error_log(None)) + jsonl.read(health.error_log(project))
    errors = [filled(LoggedError, row) for row in rows]
    errors += sorted(map(_unfinished, _left_behind(project)), key=lambda error: error["ts"])
    since = clock.ago(clock.DAY)
    by_cause = {error["cause"]: error for error in errors if error["ts"] > since}
    return list(by_cause.values())[-_MOST_SHOWN:]


def clear(project: Project) -> None:
    callers = _paths_in(health.callers_folder(project))
    for path in (health.error_log(project), health.error_log(None), *_left_behind(project), *callers):
        files.remove(path)


def finding(error: LoggedError) -> tuple[str, str]:
    what = f"Hook error at {clock.to_the_minute(error['ts'])} ({error['where']}): {error['cause']}"
    return what, "Remove the cause, then run `harness doctor --clear`."


def strangers(project: Project) -> Findings:
    """Name the programs that ran our hooks and are no host."""
    for path in _paths_in(health.callers_folder(project)):
        age = time.time() - files.modified(path)
        if age < _SHOWN_FOR:
            yield (
                f"{os.path.basename(path)} called our hooks {clock.age_in_words(age)}. It is no host of harness, so "
                "they did nothing: its sessions get no memory, are not recorded, and no rule holds in them.",
                "MCP is its way in to memory and history: add `harness mcp` to its MCP servers. "
                "`harness doctor --clear` forgets this note.",
            )


def _unfinished(path: str) -> LoggedError:
    where = " ".join(os.path.basename(path).split(".")[:2])
    cause = (
        f"The hook {where} started and did not finish. It ran into the host's timeout, or was killed, "
        "as it is when a turn or a batch of calls is cut short."
    )
    return LoggedError(ts=clock.stamp(files.modified(path)), where=where, cause=cause, harmless=False)


def _left_behind(project: Project) -> list[str]:
    return [path for path in _paths_in(health.running_folder(project)) if not _is_running(path)]


def _is_running(path: str) -> bool:
    process = path.rpartition(".")[2]
    is_recent = time.time() - files.modified(path) <= _LONGEST_RUN
    return is_recent and process.isdecimal() and health.is_running(int(process))


def _paths_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.names(folder)]
