"""What hooks leave behind for `harness doctor`: when they ran, and what went wrong."""

from __future__ import annotations

from harness.base import clock, files, jsonl
from harness.base.errors import HarnessError
from harness.project.paths import user_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.project.paths import Project

_LOG_LIMIT = 200_000


def error_log(project: Project | None) -> str:
    """Outside the project, because an unwritable `.harness/` is one of the things to report."""
    return project.outside("errors.jsonl") if project else user_path("errors.jsonl")


def heartbeat(project: Project, host: str, event: str) -> str:
    return project.personal(f"state/hooks/{host}.{event}.json")


def report(project: Project | None, where: str, cause: BaseException | str, *, harmless: bool = False) -> None:
    from harness.base.redact import redacted_line

    if isinstance(cause, BaseException) and not isinstance(cause, HarnessError | OSError):
        cause = f"{type(cause).__name__}: {cause}{_origin(cause)}"
    path = error_log(project)
    try:
        if files.size(path) > _LOG_LIMIT:
            files.replace(path, files.read_bytes(path)[-_LOG_LIMIT // 2 :].partition(b"\n")[2])
        jsonl.append(
            path, [{"ts": clock.now(), "where": where, "cause": redacted_line(str(cause), 400), "harmless": harmless}]
        )
    except (OSError, HarnessError):
        pass  # with the disk full there is nowhere to say it, so doctor tries a write itself


class Guarded:
    """`with Guarded(...)`: a failure of this part of a hook is logged, and the other parts still run."""

    def __init__(self, project: Project | None, where: str) -> None:
        self._project, self._where = project, where

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception):
            report(self._project, self._where, error)
        return isinstance(error, Exception)


def _origin(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f" ({trace.tb_frame.f_code.co_filename.rpartition('/')[2]}:{trace.tb_lineno})" if trace else ""
