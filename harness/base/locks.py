"""The lock that writers of a shared store take."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.base import HarnessError, files

HOOK_PATIENCE = 0.3
COMMAND_PATIENCE = 10.0


@contextmanager
def locked(path: str, patience: float = COMMAND_PATIENCE) -> Iterator[None]:
    """Hold the lock at `path`, or raise after waiting `patience` seconds for it."""
    from filelock import FileLock, Timeout  # slow to import, so only a writer does

    files.prepare(path)
    try:
        held = FileLock(path, mode=files.PRIVATE).acquire(timeout=patience, poll_interval=0.01)
    except Timeout:
        raise HarnessError(f"Another process holds the lock {path}. Try again when it has finished.") from None
    with held:
        yield
