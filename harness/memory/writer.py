"""Adding to memory. Everything is an appended line, under the store's lock."""

from __future__ import annotations

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.memory import entries, places, store
from harness.project import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.project.paths import Project


def save_personal(project: Project, rows: list[Json], patience: float = COMMAND_PATIENCE) -> None:
    observations, snapshots = places.recall_files(project)
    with locked(places.lock_file(project), patience):
        jsonl.append(observations, (row for row in rows if row.get("kind") != entries.SNAPSHOT), durable=True)
        jsonl.append(snapshots, (row for row in rows if row.get("kind") == entries.SNAPSHOT), durable=True)


def save(project: Project, rows: list[Json], shared: list[Json] | None = None) -> None:
    """For commands. Those of `rows` that are in `shared` also go to the committed file."""
    inbox.write_or_leave(project, lambda: save_personal(project, rows), "entries", {"rows": rows})
    if shared:
        # This file's lock is in its own checkout, where a sandboxed command can take it.
        with locked(project.committed("state/decisions.lock")):
            jsonl.append(places.shared_file(project), shared, files.SHARED, durable=True)


def remember(memory: store.Memory, entry: Json, *, personal: bool, supersedes: str | None) -> None:
    rows = [entry]
    shared = [entry] if entry["kind"] == "decision" and not personal else []
    if supersedes:
        earlier, retirement = _retirement(memory, supersedes, by=entry["id"])
        entry["supersedes"] = earlier["id"]
        rows.append(retirement)
        if not personal and _is_team_wide(memory, earlier):
            shared.append(retirement)
    save(memory.project, rows, shared)


def forget(memory: store.Memory, reference: str) -> Json:
    entry, retirement = _retirement(memory, reference, by=None)
    if "retired" not in entry:
        save(memory.project, [retirement], [retirement] if _is_team_wide(memory, entry) else [])
    return entry


def _is_team_wide(memory: store.Memory, entry: Json) -> bool:
    """Also a decision that was shared on another branch, of which this one has only the personal copy."""
    return memory.is_shared(entry) or entry.get("personal") is False


def _retirement(memory: store.Memory, reference: str, by: str | None) -> tuple[Json, Json]:
    found = memory.find(reference)
    if not found:
        raise HarnessError(f"No entry has the id {reference}. Look for it with `harness recall --deep WORDS`.")
    if len(found) > 1 and "@" not in reference:
        choices = ", ".join(f"{entry['id']}@{entry['ts']}" for entry in found)
        raise HarnessError(f"{len(found)} entries have this id. Name one of {choices}.")
    entry = found[0]
    target = f"{entry['id']}@{entry['ts']}" if "@" in reference else entry["id"]
    return entry, entries.make(entries.RETIREMENT, {"retires": target, "by": by})
