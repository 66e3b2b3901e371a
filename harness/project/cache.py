"""Derived files that follow their sources, so that a hook need not parse those every time."""

import os
from collections.abc import Callable

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.text import fingerprint
from harness.project.paths import Project


def cached(project: Project, name: str, sources: list[str], build: Callable[[bytes], bytes]) -> bytes:
    """Return the cached content, rebuilt first if a source, or the code that asks, has changed.

    `build` gets the outdated content.
    """
    path = project.personal(f"state/cache/{name}-{fingerprint(project.root)}")
    watched = [build.__code__.co_filename, *sources]
    stamp = fingerprint(" ".join(map(_identity, watched)))
    try:
        stored = files.read_bytes(path)
    except OSError:
        stored = b""
    header, _, content = stored.partition(b"\n")
    if header == _header(stamp, content):
        return content
    content = build(content)
    try:
        files.replace(path, _header(stamp, content) + b"\n" + content)
    except (OSError, HarnessError):
        pass  # a read-only sandbox still gets its answer
    return content


def _header(stamp: str, content: bytes) -> bytes:
    return f"{stamp} {len(content)}".encode()


def _identity(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
