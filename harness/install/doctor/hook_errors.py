"""The errors that hooks have logged, since a host shows none of them."""

import os
import time

from harness.base import clock, files, filled, jsonl
from harness.install.doctor.report import Findings
from harness.project import Project, health, say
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
            what = say("install.stranger", caller=os.path.basename(path), when=clock.age_in_words(age))
            yield what, say("install.stranger-fix")


def _unfinished(path: str) -> LoggedError:
    where = " ".join(os.path.basename(path).split(".")[:2])
    cause = say("install.hook-unfinished", where=where)
    return LoggedError(ts=clock.stamp(files.modified(path)), where=where, cause=cause, harmless=False)


def _left_behind(project: Project) -> list[str]:
    return [path for path in _paths_in(health.running_folder(project)) if not _is_running(path)]


def _is_running(path: str) -> bool:
    process = path.rpartition(".")[2]
    is_recent = time.time() - files.modified(path) <= _LONGEST_RUN
    return is_recent and process.isdecimal() and health.is_running(int(process))


def _paths_in(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.names(folder)]
