"""How much of its context a session has used, against the point at which its host will compact."""

import json
import os
from collections.abc import Iterator
from typing import TypedDict

from harness import hosts
from harness.base import REAL, files, filled, jsonl
from harness.base.steps import CompactionStep, Context, TokensStep
from harness.project import Project, Slots
from harness.session import Session
from harness.store import Record, sessions
from harness.store import record as records
from harness.store.sessions import PROJECT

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
_FLAG = "compaction "
_CROSSING = 1.05  # how far above its point the size that the host reports usually lies


class BudgetReport(TypedDict):
    used: int | None
    limit: int | None
    percent: int | None
    source: str | None
    confidence: str | None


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
        sure = None if self.used is None else REAL
        return BudgetReport(used=self.used, limit=self.limit, percent=self.percent, source=self.source, confidence=sure)

    def in_brief(self) -> str:
        if self.used is None:
            return "context unknown"
        if not self.limit:
            return f"context {self.used:,} tokens {REAL}"
        about = "~" if self.is_inferred else ""
        used = f"{round(self.used / 1000)}K {REAL}"
        return f"context {self.percent}% ({used} of {about}{round(self.limit / 1000)}K)"

    def in_words(self) -> str:
        if self.used is None:
            return "Context use is unknown until the next reply."
        if not self.limit or not self.source:
            return f"{self.used:,} tokens used ({REAL}). Where this host compacts is unknown."
        point = f"{self.limit:,}, the compaction point {SOURCES[self.source]}"
        return f"{self.percent}% used: {self.used:,} tokens ({REAL}) of {point}."


def of_session(session: Session, slots: Slots) -> Budget:
    """Cheap enough for every tool call: it reads only what the fold has not."""
    size = files.size(session.transcript)
    is_replaced = session.row.read_to > size
    offset = 0 if is_replaced else session.row.read_to
    known = filled(Context) if is_replaced else session.context
    if not known["model"].startswith(session.model):  # a payload may give the name without its date
        _switch(known, session.model, known["version"])
    known["window"] = session.window
    count, end = next(_counts_backwards(session.host, session.transcript, offset), (None, 0))
    # The host may announce a compaction before it has written it down.
    is_announced = (end or offset) <= session.row.compacted_at_offset <= size
    if count:
        follows_compaction = count["kind"] == "compaction" or count["fresh"]
    else:
        follows_compaction = bool(known["compactions"]) and not known["previous"]
    _take_in(known, count, unread=size - offset)
    if is_announced and not follows_compaction:
        known["used"] = None
    return _against_limit(session.project, session.host, slots["context_budget"], known)


def of_transcript(project: Project | None, slots: Slots | None, path: str) -> Budget:
    from harness.hosts import stream
    from harness.session.summary import of_steps

    host = stream.host_of(path)
    cursor = stream.load_cursor({})
    known = of_steps(stream.read(host, path, cursor, seconds=1))
    unread = (count for count, _ in _counts_backwards(host, path, cursor["offset"]))
    last = next(unread, None)
    _take_in(known, last, unread=files.size(path) - cursor["offset"])
    known["survived"] = max(known["survived"], _survived_before(last, unread))
    return _against_limit(project, host, slots["context_budget"] if slots else 0, known)


def note_compaction(session: Session) -> None:
    """Remember where this version and model compacted, or ran on, for the project's other sessions."""
    known = session.context
    if known["model"]:
        if session.model.startswith(known["model"]):
            known["model"] = session.model
            known["window"] = session.window
        Points(session.project, session.host, known).remember(session.record)


def _counts_backwards(host: str, path: str, floor: int) -> Iterator[tuple[Count, int]]:
    """Yield the counts after offset `floor`, last first, each with where its line ends."""
    if not os.path.isfile(path):
        return
    read = hosts.context(host).count
    with open(path, "rb", buffering=0) as file:
        for line, end in jsonl.lines_backwards(file, max(floor, files.size(path) - _FURTHEST_BACK)):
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


def _take_in(known: Context, count: Count | None, unread: int) -> None:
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


def _switch(known: Context, model: str, version: str) -> None:
    """Go over to a model and a version, without what was seen of others."""
    if not model.startswith(known["model"]) or version != known["version"]:
        known["survived"] = 0
        known["compacted_at"] = None
    known["model"] = model
    known["version"] = version


def _against_limit(project: Project | None, host: str, chosen_limit: int, known: Context) -> Budget:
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


class Points:
    """Where a session may compact: by the host's settings and rule, and by what sessions were seen to do.

    The project's flags have two kinds of key. "HOST MODEL" gives the last point on any version, for a model that no
    rule knows. "HOST VERSION MODEL SETUP" gives `compacted_at` or `survived`. SETUP is the rule's point, which
    tells one window from another, or "settings" if those set the point.
    """

    def __init__(self, project: Project | None, host: str, known: Context) -> None:
        self._known = known
        context = hosts.context(host)
        self._expected = context.compaction_points(project, known["model"], known["window"], known["version"])
        self._first, self._source = self._expected[0] if self._expected else (0, "")
        flags = sessions.flags(records.of(project), PROJECT, _FLAG) if project else {}
        self._stored = {key: json.loads(seen) for key, seen in flags.items()}
        self._model_key = f"{host} {known['model']}"
        stem = f"{host} {known['version']} {known['model']}"
        self._settings_key = f"{stem} settings"
        self._rule_key = f"{stem} {self._first}"

    def candidates(self) -> list[tuple[int, str]]:
        """Return the points with their sources. A later one applies once the session has run past those before."""
        expected = self._expected
        if self._source == "host-settings" or not self._known["version"]:
            return expected[:1] + self._on_any_version() + expected[1:]
        sighting = self._own_sighting() or jsonl.object_at(self._stored, self._rule_key)
        point = jsonl.number_at(sighting, "compacted_at")
        window = self._known["window"]  # a session that did not tell its own may have had a larger one than this
        if point and (not window or point <= window * _CROSSING):
            return expected if point == self._first else [(point, "seen-before"), *expected]
        return self._above(jsonl.number_at(sighting, "survived") or 0) or self._on_any_version()

    def _above(self, survived: int) -> list[tuple[int, str]]:
        """Return the expected points without those that a session has run past."""
        if survived < self._first:
            return self._expected
        higher = [(point, "seen-before") for point, _ in self._expected if point > survived]
        if self._known["survived"] >= self._first:  # this session shows it too, so to it they are corrections
            return self._expected[:1] + higher
        return higher or self._expected

    def remember(self, record: Record) -> None:
        compacted_at = self._known["compacted_at"]
        survived = self._known["survived"]
        seen: dict[str, object] = {}
        if self._source == "host-settings":
            if compacted_at:
                seen[self._settings_key] = {"compacted_at": compacted_at}
        elif sighting := self._own_sighting():
            seen[self._model_key] = compacted_at
            seen[self._rule_key] = sighting
        elif any(0 < point <= survived for point, _ in self.candidates()[:1]):  # it has outlived its point
            seen[self._rule_key] = {"survived": survived}
        for key, value in seen.items():
            sessions.set_flag(record, PROJECT, _FLAG + key, json.dumps(value))

    def _own_compaction(self) -> int | None:
        """Return where this session compacted, unless it has run past that since, or settings made it do so."""
        point = self._known["compacted_at"]
        by_settings = jsonl.number_at(self._stored.get(self._settings_key), "compacted_at")
        return point if point and point > self._known["survived"] and point != by_settings else None

    def _own_sighting(self) -> dict[str, int]:
        point = self._own_compaction()
        if not point:
            return {}
        # The host reports the size that crossed its point. Just above the rule's, that bears the rule out.
        if self._known["survived"] < self._first <= point <= self._first * _CROSSING:
            return {"compacted_at": self._first}
        return {"compacted_at": point}

    def _on_any_version(self) -> list[tuple[int, str]]:
        point = self._own_compaction() or jsonl.number_at(self._stored, self._model_key)
        return [(point, "seen-before")] if point else []
