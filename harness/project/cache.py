"""Derived files that follow their sources, so that a hook need not parse those every time."""

from __future__ import annotations

import os

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.text import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.project.paths import Project


def cached(project: Project, name: str, sources: list[str], build: Callable[[bytes], bytes]) -> bytes:
    """`build` gets the outdated content, and runs only when a source, or the code that asks, has changed."""
    path = project.personal(f"state/cache/{name}-{fingerprint(project.root)}")
    stamp = fingerprint(" ".join(map(_identity, [build.__code__.co_filename, *sources])))
    try:
        header, _, content = files.read_bytes(path).partition(b"\n")
    except OSError:
        header = content = b""
    if header != f"{stamp} {len(content)}".encode():
        content = build(content)
        try:
            files.replace(path, f"{stamp} {len(content)}\n".encode() + content)
        except (OSError, HarnessError):
            pass  # a read-only sandbox still gets its answer
    return content


def _identity(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
