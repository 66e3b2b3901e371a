"""Moving entries that are due into monthly files. Lines move byte for byte, so nothing in them is lost."""

import codecs

from harness.base import files, jsonl
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.memory import entries, places, store


def move_due(memory: store.Memory, patience: float = COMMAND_PATIENCE) -> int:
    """Archive what is due, and return how many entries left recall."""
    with locked(places.lock_file(memory.project), patience):
        return sum(_move_due_from(memory, path) for path in places.recall_files(memory.project))


def _move_due_from(memory: store.Memory, path: str) -> int:
    kept: list[bytes] = []
    due: dict[str, list[bytes]] = {}
    for line in files.read_bytes(path).removeprefix(codecs.BOM_UTF8).split(b"\n"):
        if month := _month_if_due(memory, line):
            due.setdefault(month, []).append(line)
        elif line.strip():
            kept.append(line)
    # An entry is in the archive before it leaves recall, and is not added twice, so a kill at any point is safe.
    for month, lines in due.items():
        _append_missing(f"{places.archive_folder(memory.project)}/{month}.jsonl", lines)
    if due:
        files.replace(path, _joined(kept), durable=True)
    return sum(len(lines) for lines in due.values())


def _month_if_due(memory: store.Memory, line: bytes) -> str | None:
    row = jsonl.parse(line)
    if not row:
        return None
    entry = entries.complete(row)
    month = entry["ts"][:7]
    is_fit_for_a_file_name = month.replace("-", "", 1).isdigit()
    return month if is_fit_for_a_file_name and memory.is_due(entry) else None


def _append_missing(path: str, lines: list[bytes]) -> None:
    present = set(files.read_bytes(path).split(b"\n"))
    missing = [line for line in dict.fromkeys(lines) if line not in present]
    if missing:
        files.append(path, _joined(missing), durable=True)


def _joined(lines: list[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in lines)
