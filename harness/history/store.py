"""Reading a session's history, and removing it."""

from bisect import bisect_right
from typing import cast

from harness.base import files, jsonl
from harness.history import cutting, places
from harness.history.recording import is_forgotten
from harness.history.shapes import Part, PartKind, Passage, Recorded, StoredPart
from harness.project.paths import Project

_WITHIN_A_TURN = ("answer", "refusal")
_SAID_ONCE = ("title", "task", "recap")  # hosts write these again and again


def session_ids(project: Project) -> list[str]:
    """Return the sessions that have history."""
    names = files.names(places.sessions_folder(project))
    return [name.removesuffix(places.SUFFIX) for name in names if name.endswith(places.SUFFIX)]


def sizes(project: Project) -> dict[str, int]:
    """Return the size of each session's history, which only grows."""
    folder = places.sessions_folder(project)
    return {name: files.size(f"{folder}/{name}{places.SUFFIX}") for name in session_ids(project)}


def read(project: Project, session_id: str) -> Recorded:
    """Return a session's parts, whole and in order. Within a turn, its subagents' come last."""
    if is_forgotten(project, session_id):
        return {"host": "", "parts": []}
    batches = jsonl.read(places.session_file(project, session_id))
    host = jsonl.text_at(batches[-1], "host") if batches else ""
    return {"host": host, "parts": completed([row for batch in batches for row in _rows_of(batch.get("parts"))])}


def completed(rows: list[StoredPart]) -> list[Part]:
    """Return the parts that these rows tell of, each once and in its turn."""
    stored = _distinct(rows)
    own = _in_turns([row for row in stored if "agent" not in row])
    delegated = _among_turns([row for row in stored if "agent" in row], own)
    return sorted(own + delegated, key=lambda part: part["turn"])


def passages(project: Project, session_id: str) -> list[Passage]:
    """Return a session's passages in order."""
    return cutting.passages(session_id, read(project, session_id)["parts"])


def remove(project: Project, session_id: str) -> bool:
    """Delete a session's history, and the index that holds a copy of it. Return whether it had any."""
    path = places.session_file(project, session_id)
    had_any = files.size(path) > 0
    files.remove(path)
    if had_any:
        drop_index(project)
    return had_any


def forget(project: Project, session_id: str) -> bool:
    """Remove a session's history for good: it is never recorded again. Return whether it had any."""
    files.create(places.forgotten_mark(project, session_id))
    return remove(project, session_id)


def drop_index(project: Project) -> None:
    """Delete the index, which the next search builds again. Deleting rows would leave their words in the file."""
    for ending in ("", "-journal"):
        files.remove(places.index_file(project) + ending)


def _rows_of(parts: object) -> list[StoredPart]:
    if not isinstance(parts, list):
        return []
    return [row for row in parts if _is_part(row)]


def _is_part(row: object) -> bool:
    return isinstance(row, dict) and all(isinstance(row.get(key), str) for key in ("kind", "ts", "text"))


def _distinct(rows: list[StoredPart]) -> list[StoredPart]:
    """Return each part once. A kill, a second fold and parallel hooks all write some again."""
    first: dict[tuple[str, ...], StoredPart] = {}
    for row in rows:
        ts = "" if row["kind"] in _SAID_ONCE else row["ts"]
        first.setdefault((row["kind"], row.get("call") or ts, row["text"]), row)
    return list(first.values())


def _in_turns(rows: list[StoredPart]) -> list[Part]:
    parts: list[Part] = []
    turn = 0
    nudged = False
    for row in rows:
        if row["kind"] == "nudge":
            nudged = True
        elif row["kind"] == "rewind":
            _take_back(parts, row.get("prompts", 0))
        else:
            if row["kind"] == "prompt" and row.get("origin") not in _WITHIN_A_TURN:
                turn += 1
                nudged = False
            parts.append(_completed(row, turn))
            if nudged:
                parts[-1]["final"] = False
    _date_the_undated(parts)
    return parts


def _date_the_undated(parts: list[Part]) -> None:
    latest = next((part["ts"] for part in parts if part["ts"]), "")
    for part in parts:
        latest = part["ts"] or latest
        part["ts"] = latest


def _take_back(parts: list[Part], prompts: int) -> None:
    for part in reversed(parts):
        if prompts <= 0:
            return
        if part["kind"] == "prompt" and not part["rewound"]:
            prompts -= 1
        part["rewound"] = True


def _among_turns(rows: list[StoredPart], own: list[Part]) -> list[Part]:
    """Place subagents' parts by their time, since the order in which they were written is chance."""
    starts: dict[int, str] = {}
    for part in own:
        if part["turn"]:
            starts.setdefault(part["turn"], part["ts"])
    times = sorted(starts.values())
    by_agent = sorted(rows, key=lambda row: row["agent"])
    return [_completed(row, bisect_right(times, row["ts"])) for row in by_agent]


def _completed(row: StoredPart, turn: int) -> Part:
    return {
        "kind": cast(PartKind, row["kind"]),
        "ts": row["ts"],
        "turn": turn,
        "text": row["text"],
        "origin": row.get("origin", ""),
        "final": row.get("final", False),
        "call": row.get("call", ""),
        "errors": row.get("errors", []),
        "ref": row.get("ref", ""),
        "agent": row.get("agent", ""),
        "rewound": False,
    }
