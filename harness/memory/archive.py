"""Moving entries that are due into monthly files."""

from __future__ import annotations

from harness.base import files, jsonl
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.memory import entries, places, store


def move_due(memory: store.Memory, patience: float = COMMAND_PATIENCE) -> int:
    """An entry is in the archive before it leaves recall, and is not added twice, so a kill at any point is safe."""
    moved = 0
    with locked(places.lock_file(memory.project), patience):
        for path in places.recall_files(memory.project):
            kept, due = _split(memory, path)
            for month, lines in due.items():
                target = f"{places.archive_folder(memory.project)}/{month}.jsonl"
                present = set(files.read_bytes(target).split(b"\n"))
                if missing := [line + b"\n" for line in dict.fromkeys(lines) if line not in present]:
                    files.append(target, b"".join(missing), durable=True)
                moved += len(lines)
            if due:
                files.replace(path, b"".join(line + b"\n" for line in kept), durable=True)
    return moved


def _split(memory: store.Memory, path: str) -> tuple[list[bytes], dict[str, list[bytes]]]:
    """Lines move byte for byte, so unknown keys and lines that do not parse survive."""
    kept: list[bytes] = []
    due: dict[str, list[bytes]] = {}
    for line in files.read_bytes(path).removeprefix(b"\xef\xbb\xbf").split(b"\n"):
        row = jsonl.parse(line)
        if row and memory.is_due(entries.complete(row)) and row["ts"][:7].replace("-", "", 1).isdigit():
            due.setdefault(row["ts"][:7], []).append(line)
        elif line.strip():
            kept.append(line)
    return kept, due
