"""Removing what learning has kept of a session."""

from harness.base import files, jsonl, rewriting
from harness.base.locks import locked
from harness.base.shapes import Json
from harness.project.paths import Project


def forget(project: Project, session_id: str) -> None:
    """Drop the session's signals, and the commands, paths and words that stand behind them."""
    signal_files = _line_files(project.personal("learning/signals"))
    if not signal_files:
        return
    with locked(project.personal("learning/.lock")):
        signals = [row for path in signal_files for row in jsonl.read(path) if row.get("session") == session_id]
        signal_ids = {jsonl.text_at(signal, "id") for signal in signals}

        def is_of_session(row: Json) -> bool:
            return row.get("session") == session_id or row.get("id") in signal_ids

        for path in (*_line_files(project.personal("learning")), *signal_files):
            rewriting.drop_rows(path, is_of_session)


def _line_files(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in files.names(folder) if name.endswith(".jsonl")]
