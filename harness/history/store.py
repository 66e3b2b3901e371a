"""Reading a session's history."""

from bisect import bisect_right
from typing import cast

from harness.history.shapes import Part
from harness.project.paths import Project
from harness.store import record as records
from harness.store import steps
from harness.store.steps import PartKind, StoredPart

_WITHIN_A_TURN = ("answer", "refusal")


def read(project: Project, session_id: str) -> list[Part]:
    """Return a session's parts, whole and in order. Within a turn, its subagents' come last."""
    return completed(steps.parts(records.of(project), session_id))


def completed(stored: list[StoredPart]) -> list[Part]:
    """Return the parts that these rows tell of, each in its turn."""
    own = _in_turns([row for row in stored if "agent" not in row])
    delegated = _among_turns([row for row in stored if "agent" in row], own)
    return sorted(own + delegated, key=lambda part: part["turn"])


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
