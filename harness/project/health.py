"""What hooks leave behind for `harness doctor`: when they ran, and what went wrong."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypedDict

from harness.base import HarnessError, clock, files, jsonl
from harness.base.redact import redacted_line
from harness.project import Project, user_path

_LOG_LIMIT = 200_000


class LoggedError(TypedDict):
    """A row of the error log that hooks keep for `harness doctor`."""

    ts: str
    where: str
    cause: str
    harmless: bool


def error_log(project: Project | None) -> str:
    """Return the log's path: outside the project, as an unwritable `.harness/` is one of the things to report."""
    return project.outside("errors.jsonl") if project else user_path("errors.jsonl")


def heartbeat(project: Project, host: str, event: str) -> str:
    """Return the path of the record of this hook's last run."""
    return project.personal(f"state/hooks/{host}.{event}.json")


def callers_folder(project: Project) -> str:
    """Return where the programs are noted that ran a hook and are no host. It is outside, since we stay out."""
    return project.outside("callers")


def note_caller(project: Project, caller: str) -> None:
    files.replace(f"{callers_folder(project)}/{caller}", b"")


def running_folder(project: Project) -> str:
    return project.personal("state/hooks/running")


@contextmanager
def running(project: Project, host: str, event: str) -> Iterator[None]:
    """Keep an empty file, which is left behind if the host kills the hook, as it does at its timeout."""
    path = f"{running_folder(project)}/{host}.{event}.{os.getpid()}"
    with suppress(OSError, HarnessError):  # the hook's own writes will report that
        files.create(path)
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(path)


def is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # sends nothing
    except (OSError, OverflowError):
        return False
    return True


def report(project: Project | None, where: str, cause: BaseException | str, *, harmless: bool = False) -> None:
    """Add a redacted row to the error log. This never fails."""
    row: LoggedError = {
        "ts": clock.now(),
        "where": where,
        "cause": redacted_line(_described(cause), 400),
        "harmless": harmless or getattr(cause, "harmless", False),
    }
    path = error_log(project)
    try:
        if files.size(path) > _LOG_LIMIT:
            newer_half = files.read_bytes(path)[-_LOG_LIMIT // 2 :]
            files.replace(path, newer_half.partition(b"\n")[2])  # whole lines
        jsonl.append(path, [row])
    except (OSError, HarnessError):
        pass  # with the disk full there is nowhere to say it, so doctor tries a write itself


@contextmanager
def guarded(project: Project | None, where: str) -> Iterator[None]:
    """Log a failure of this part of a hook, so that the other parts still run."""
    try:
        yield
    except Exception as error:
        report(project, where, error)


def _described(cause: BaseException | str) -> str:
    """Return an expected failure's own message, and a bug's with its type and place."""
    if isinstance(cause, str | HarnessError | OSError):
        return str(cause)
    description = f"{type(cause).__name__}: {cause}"
    trace = cause.__traceback__
    if trace is None:
        return description
    while trace.tb_next:
        trace = trace.tb_next
    file_name = trace.tb_frame.f_code.co_filename.rpartition("/")[2]
    return f"{description} ({file_name}:{trace.tb_lineno})"
