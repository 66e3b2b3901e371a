"""How much of its context a session has used, against the point at which its host will compact."""

import os
from collections.abc import Iterator

from harness import hosts
from harness.base import files, lines, tokens
from harness.base.shapes import CompactionStep, TokensStep
from harness.project.paths import Project
from harness.project.shapes import Slots
from harness.session.folder import Session
from harness.session.points import Points
from harness.session.shapes import BudgetReport
from harness.session.summary import Tokens, blank_tokens, of_steps

Count = TokensStep | CompactionStep

_FURTHEST_BACK = 64 * 1024 * 1024
_OVERSHOOT = 1.1  # one reply can carry a session this far past the point before the host acts
_COUNTS_TO_SURVIVE = 3
SOURCES = {
    "slot": "set by the slot context_budget",
    "host-settings": "from the host's settings",
    "host-rule": "inferred from the model and the host's version",
    "seen-before": "inferred from what this model did before",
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
    is_replaced = session.row.read_to > size
    offset = 0 if is_replaced else session.row.read_to
    known = blank_tokens() if is_replaced else session.summary.copy()
    if not known["model"].startswith(session.model):  # a payload may give the name without its date
        _switch(known, session.model, known["version"])
    known["window"] = session.window
    count, end = next(_counts_backwards(session.host, session.transcript, offset), (None, 0))
    # The host may announce a compaction before it has written it down.
    is_announced = (end or offset) <= session.row.compacted_at_offset <= size
    is_stale = is_announced and not _follows_compaction(count, known)
    _take_in(known, count, unread=size - offset)
    if is_stale:
        known["used"] = None
    return _against_limit(session.project, session.host, slots["context_budget"], known)


def of_transcript(project: Project | None, slots: Slots | None, path: str) -> Budget:
    from harness.hosts import stream

    host = stream.host_of(path)
    cursor = stream.load_cursor({})
    known = of_steps(stream.read(host, path, cursor, seconds=1))
    unread = (count for count, _ in _counts_backwards(host, path, cursor["offset"]))
    last = next(unread, None)
    _take_in(known, last, unread=files.size(path) - cursor["offset"])
    known["survived"] = max(known["survived"], _survived_before(last, unread))
    return _against_limit(project, host, slots["context_budget"] if slots else 0, known)


def note_compaction(session: Session, summary: Tokens) -> None:
    """Remember where this version and model compacted, or ran on, for the project's other sessions."""
    if summary["model"]:
        known = summary.copy()
        if session.model.startswith(summary["model"]):
            known["model"] = session.model
            known["window"] = session.window
        Points(session.project, session.host, known).remember(session.record)


def _counts_backwards(host: str, path: str, floor: int) -> Iterator[tuple[Count, int]]:
    """Yield the counts after offset `floor`, last first, each with where its line ends."""
    if not os.path.isfile(path):
        return
    read = hosts.counts(host).count
    with open(path, "rb", buffering=0) as file:
        for line, end in lines.backwards(file, max(floor, files.size(path) - _FURTHEST_BACK)):
            if step := read(line):
                yield step, end


def _survived_before(last: Count | None, earlier: Iterator[Count]) -> int:
    """Return the size that two more requests of the same model and version followed, as the fold would, or 0."""
    if last is None or last["kind"] != "tokens":
        return 0
    sizes = {last["used"]}
    for count in earlier:
        if count["kind"] != "tokens" or count["model"] != last["model"] or count["version"] != last["version"]:
            break
        sizes.add(count["used"])
        if len(sizes) == _COUNTS_TO_SURVIVE:
            return count["used"] or 0
    return 0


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
        is_same_model = known["model"].startswith(count["model"])
        _switch(known, known["model"] if is_same_model else count["model"], count["version"] or known["version"])


def _switch(known: Tokens, model: str, version: str) -> None:
    """Go over to a model and a version, without what was seen of others."""
    if not model.startswith(known["model"]) or version != known["version"]:
        known["survived"] = 0
        known["compacted_at"] = None
    known["model"] = model
    known["version"] = version


def _against_limit(project: Project | None, host: str, chosen_limit: int, known: Tokens) -> Budget:
    used = known["used"]
    if chosen_limit:
        return Budget(used, chosen_limit, "slot")
    if host not in hosts.NAMES:  # no hook has seen this session
        return Budget(used, None, None)
    points = Points(project, host, known).candidates()
    passed = max(known["survived"], (used or 0) / _OVERSHOOT)
    for position, (point, source) in enumerate(points):
        if point > passed:
            return Budget(used, point, "corrected" if position else source)
    return Budget(used, None, None)
