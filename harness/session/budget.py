"""How much of its context a session has used, against the point at which its host will compact."""

from __future__ import annotations

import os

from harness import hosts
from harness.base import files, jsonl, lines, tokens
from harness.session import blanks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import CompactionStep, TokensStep
    from harness.project.paths import Project
    from harness.project.shapes import Slots
    from harness.session.folder import Session
    from harness.session.shapes import BudgetReport, Tokens

    Count = TokensStep | CompactionStep

_FURTHEST_BACK = 64 * 1024 * 1024
_OVERSHOOT = 1.1  # one reply can carry a session this far past the point before the host acts
SOURCES = {
    "slot": "set by the slot context_budget",
    "host-settings": "from the host's settings",
    "host-rule": "inferred from the model's window",
    "seen-before": "inferred from where this model compacted before",
    "corrected": "inferred anew after the session ran past the first point",
}


class Budget:
    def __init__(self, used: int | None, limit: int | None, source: str | None) -> None:
        self.used = used
        self.limit = limit
        self.source = source
        self.percent = min(100, round(100 * used / limit)) if used is not None and limit else None

    @property
    def is_inferred(self) -> bool:
        return self.source not in ("slot", "host-settings")

    def has_reached(self, threshold: int) -> bool:
        return self.used is not None and self.limit is not None and 100 * self.used >= threshold * self.limit

    def as_json(self) -> BudgetReport:
        return {
            "used": self.used,
            "limit": self.limit,
            "percent": self.percent,
            "source": self.source,
            "confidence": None if self.used is None else tokens.REAL,
        }

    def in_brief(self) -> str:
        if self.used is None:
            return "context unknown"
        if not self.limit:
            return f"context {self.used:,} tokens {tokens.REAL}"
        about = "~" if self.is_inferred else ""
        used = f"{round(self.used / 1000)}K {tokens.REAL}"
        return f"context {self.percent}% ({used} of {about}{round(self.limit / 1000)}K)"

    def in_words(self) -> str:
        if self.used is None:
            return "Context use is unknown until the next reply."
        if not self.limit or not self.source:
            return f"{self.used:,} tokens used ({tokens.REAL}). Where this host compacts is unknown."
        point = f"{self.limit:,}, the compaction point {SOURCES[self.source]}"
        return f"{self.percent}% used: {self.used:,} tokens ({tokens.REAL}) of {point}."


def of_session(session: Session, slots: Slots) -> Budget:
    """Cheap enough for every tool call: it reads only what the fold has not."""
    size = files.size(session.transcript)
    is_replaced = session.offset > size
    offset = 0 if is_replaced else session.offset
    known = blanks.tokens() if is_replaced else session.summary.copy()
    whereabouts = session.whereabouts
    known["model"] = whereabouts["model"]
    known["window"] = whereabouts["window"]
    count, end = _last_count(session.host, session.transcript, offset)
    # The host may announce a compaction before it has written it down.
    is_announced = (end or offset) <= session.context["compacted_at_offset"] <= size
    is_stale = is_announced and not _follows_compaction(count, known)
    _take_in(known, count, unread=size - offset)
    if is_stale:
        known["used"] = None
    return _against_limit(session.project, session.host, slots["context_budget"], known)


def of_transcript(project: Project | None, slots: Slots | None, path: str) -> Budget:
    from harness.hosts import stream
    from harness.session import fold

    host = stream.host_of(path)
    cursor = stream.load_cursor({})
    known = fold.of_steps(stream.read(host, path, cursor, seconds=1))
    count, _ = _last_count(host, path, cursor["offset"])
    _take_in(known, count, unread=files.size(path) - cursor["offset"])
    return _against_limit(project, host, slots["context_budget"] if slots else 0, known)


def note_compaction(session: Session, summary: Tokens) -> None:
    """Remember where this model compacted, for the project's other sessions."""
    if summary["model"] and summary["compacted_at"]:
        path = _seen_file(session.project)
        files.write_json(path, files.read_json(path) | {f"{session.host} {summary['model']}": summary["compacted_at"]})


def _last_count(host: str, path: str, floor: int) -> tuple[Count | None, int]:
    """Return the last count after offset `floor`, and where its line ends."""
    if not os.path.isfile(path):
        return None, 0
    read = hosts.counts(host).count
    with open(path, "rb", buffering=0) as file:
        for line, end in lines.backwards(file, max(floor, files.size(path) - _FURTHEST_BACK)):
            if step := read(line):
                return step, end
    return None, 0


def _follows_compaction(count: Count | None, known: Tokens) -> bool:
    if count:
        return count["kind"] == "compaction" or count["fresh"]
    return bool(known["compactions"]) and not known["previous"]


def _take_in(known: Tokens, count: Count | None, unread: int) -> None:
    """Bring `known` up to the count that was found in the unread end of the transcript."""
    if count is None:
        if unread >= _FURTHEST_BACK:
            known["used"] = None
        return
    known["used"] = count["used"]
    if count["kind"] == "tokens":
        known["window"] = count["window"] or known["window"]
        if not known["model"].startswith(count["model"]):
            known["model"] = count["model"]


def _against_limit(project: Project | None, host: str, chosen_limit: int, known: Tokens) -> Budget:
    used = known["used"]
    if chosen_limit:
        return Budget(used, chosen_limit, "slot")
    if host not in hosts.NAMES:  # no hook has seen this session
        return Budget(used, None, None)
    points = hosts.window(host).compaction_points(project, known["model"], known["window"])
    passed = max(known["survived"], (used or 0) / _OVERSHOOT)
    if points and points[0][0] > passed:
        return Budget(used, *points[0])
    if seen := known["compacted_at"] or _seen_before(project, host, known["model"]):
        points.insert(min(len(points), 1), (seen, "seen-before"))
    for position, (point, source) in enumerate(points):
        if point > passed:
            return Budget(used, point, "corrected" if position else source)
    return Budget(used, None, None)


def _seen_before(project: Project | None, host: str, model: str) -> int | None:
    if not project:
        return None
    return jsonl.number_at(files.read_json(_seen_file(project)), f"{host} {model}")


def _seen_file(project: Project) -> str:
    return project.personal("state/compactions.json")
