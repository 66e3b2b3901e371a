"""How much of its context a session has used, against the point at which its host will compact."""

from __future__ import annotations

import os

from harness import hosts
from harness.base import files, lines, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json, Step
    from harness.project.paths import Project
    from harness.project.shapes import Slots
    from harness.session.folder import Session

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
        self.used, self.limit, self.source = used, limit, source
        self.percent = min(100, round(100 * used / limit)) if used is not None and limit else None

    def has_reached(self, threshold: int) -> bool:
        return self.used is not None and self.limit is not None and 100 * self.used >= threshold * self.limit

    def as_json(self) -> Json:
        confidence = None if self.used is None else tokens.REAL
        return {key: getattr(self, key) for key in ("used", "limit", "percent", "source")} | {"confidence": confidence}

    def in_brief(self) -> str:
        if self.used is None:
            return "context unknown"
        if not self.limit:
            return f"context {self.used:,} tokens {tokens.REAL}"
        about = "~" * self.is_inferred
        return (
            f"context {self.percent}% ({round(self.used / 1000)}K {tokens.REAL} of {about}{round(self.limit / 1000)}K)"
        )

    @property
    def is_inferred(self) -> bool:
        return self.source not in ("slot", "host-settings")

    def in_words(self) -> str:
        if self.used is None:
            return "Context use is unknown until the next reply."
        if not self.limit or not self.source:
            return f"{self.used:,} tokens used ({tokens.REAL}). Where this host compacts is unknown."
        point = f"{self.limit:,}, the compaction point {SOURCES[self.source]}"
        return f"{self.percent}% used: {self.used:,} tokens ({tokens.REAL}) of {point}."


def of_session(session: Session, slots: Slots) -> Budget:
    """Cheap enough for every tool call: it reads only what the fold has not."""
    known, context = session.summary | session.read("session"), session.read("context")
    offset = session.read("fold").get("cursor", {}).get("offset", 0)
    size = files.size(session.transcript)
    if offset > size:  # the transcript was replaced
        offset, known = 0, session.read("session")
    count, end = _last_count(session.host, session.transcript, offset)
    used = count.get("used") if count else known.get("used") if size - offset < _FURTHEST_BACK else None
    # The host may announce a compaction before it has written it down.
    if (end or offset) <= context.get("compacted_at_offset", -1) <= size and not _follows_compaction(count, known):
        used = None
    return _against_limit(session.project, session.host, slots, known, used, count)


def of_transcript(project: Project | None, slots: Slots, path: str) -> Budget:
    from harness.hosts import stream
    from harness.session import summary as summaries

    host, cursor = stream.host_of(path), dict[str, int]()
    known = summaries.fold(stream.read(host, path, cursor, seconds=1))
    count, _ = _last_count(host, path, cursor["offset"])
    is_whole = files.size(path) - cursor["offset"] < _FURTHEST_BACK
    used = count.get("used") if count else known.get("used") if is_whole else None
    return _against_limit(project, host, slots, known, used, count)


def _last_count(host: str, path: str, floor: int) -> tuple[Step, int]:
    """The last count after offset `floor`, and where its line ends."""
    if os.path.isfile(path):
        read = hosts.counts(host).count
        with open(path, "rb", buffering=0) as file:
            for line, end in lines.backwards(file, max(floor, files.size(path) - _FURTHEST_BACK)):
                if step := read(line):
                    return step, end
    return {}, 0


def _follows_compaction(count: Step, known: Json) -> bool:
    if count:
        return count["kind"] == "compaction" or bool(count.get("fresh"))
    return bool(known.get("compactions")) and not known.get("previous")


def _against_limit(
    project: Project | None, host: str, slots: Slots, known: Json, used: int | None, count: Step
) -> Budget:
    if slots.get("context_budget"):
        return Budget(used, slots["context_budget"], "slot")
    if host not in hosts.NAMES:  # no hook has seen this session
        return Budget(used, None, None)
    model = known.get("model") or ""
    if not model.startswith(count.get("model", "")):
        model = count["model"]
    points = hosts.window(host).compaction_points(project, model, count.get("window") or known.get("window"))
    passed = max(known.get("survived", 0), (used or 0) / _OVERSHOOT)
    if points and points[0][0] > passed:
        return Budget(used, *points[0])
    seen = files.read_json(_seen_file(project)).get(f"{host} {model}") if project else None
    if seen := known.get("compacted_at") or seen:
        points.insert(min(len(points), 1), (seen, "seen-before"))
    for position, (point, source) in enumerate(points):
        if point > passed:
            return Budget(used, point, "corrected" if position else source)
    return Budget(used, None, None)


def _seen_file(project: Project) -> str:
    return project.personal("state/compactions.json")


def note_compaction(session: Session, summary: Json) -> None:
    if summary.get("model") and summary.get("compacted_at"):
        path = _seen_file(session.project)
        files.write_json(path, files.read_json(path) | {f"{session.host} {summary['model']}": summary["compacted_at"]})
