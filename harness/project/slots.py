"""The constitution's slots over the person's own, defaults filled in, from a cache that follows both files."""

import json
import os
from collections.abc import Callable

from harness.base import HarnessError, Json, files, fingerprint, jsonl
from harness.project import CONSTITUTION, GLOBAL, SLOT_SCHEMA, Part, Project, Slots, user_path


def users_file() -> str:
    """Return the path of the slots that hold in all of this person's projects."""
    return user_path(f"{GLOBAL}/{CONSTITUTION}")


def load(project: Project) -> tuple[Slots, str]:
    """Return the slots, and what is wrong with the constitution. While it is broken, the last good values hold."""
    path = project.in_force(CONSTITUTION)
    record_of_init = project.committed("installed.json")  # a newer version's slots only warn
    sources = [path, users_file(), SLOT_SCHEMA, record_of_init]
    content = cached(project, "slots", sources, lambda outdated: _build(path, outdated))
    record = jsonl.parse(content) or json.loads(_build(path, b"").decode())
    return record["slots"], record["problem"]


def current(project: Project) -> Slots:
    """Return the slots, for work that should go on under a broken constitution, such as saving a note."""
    return load(project)[0]


def required(project: Project) -> Slots:
    """Return the slots, or raise if the constitution is broken."""
    values, problem = load(project)
    if problem:
        raise HarnessError(problem)
    return values


def wants(slots: Slots, part: Part) -> bool:
    """Return False if the slot `disable` switches this part off."""
    return part not in slots["disable"]


def _build(path: str, outdated: bytes) -> bytes:
    from harness.project import slot_block

    def read(file: str, key: str) -> tuple[Json, str]:
        """Return the values that the file sets, or else its last good ones and what is wrong with it."""
        try:
            return slot_block.read(file), ""
        except HarnessError as error:
            return jsonl.object_at(jsonl.parse(outdated), key), str(error)

    users, users_problem = read(users_file(), "users")
    own, problem = read(path, "own")
    values = slot_block.with_defaults(users | own | {"exclude": users.get("exclude", [])})
    if users_problem:
        problem = f"{user_path(GLOBAL)}/{users_problem.removeprefix(user_path(GLOBAL) + '/')}"
    return files.encode({"slots": values, "problem": problem, "users": users, "own": own})


def cached(project: Project, name: str, sources: list[str], build: Callable[[bytes], bytes]) -> bytes:
    """Return the cached content, rebuilt first if a source, or the code that asks, has changed.

    It spares a hook parsing the sources every time. `build` gets the outdated content.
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


def drop_other_caches(project: Project) -> None:
    """Drop those that quote notes. Ours holds the last good constitution, and cannot always be rebuilt."""
    for name in files.names(project.personal("state/cache")):
        if not name.startswith("slots"):
            files.remove(project.personal(f"state/cache/{name}"))


def _header(stamp: str, content: bytes) -> bytes:
    return f"{stamp} {len(content)}".encode()


def _identity(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
