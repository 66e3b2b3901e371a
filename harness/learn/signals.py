"""Signals. Each has a keyed hash of its context, which is all that a model is shown of it."""

import hmac
import os
from dataclasses import dataclass
from typing import NamedTuple

from harness.base import Json, files
from harness.guard.rules import SUBJECTS
from harness.learn import contexts
from harness.learn.shapes import Context, Shape, Signal, SignalType
from harness.project import Project, inbox
from harness.store import record as records
from harness.store import sessions, steps
from harness.store.sessions import LEARNING_NEWS, PROJECT

THRESHOLDS: dict[SignalType, int] = {"override": 3, "regret": 1, "said": 3}
NO_SESSION = "terminal"


@dataclass
class Sighting:
    """A signal before it is hashed. The same `origin` and shape always make the same signal."""

    type: SignalType
    origin: str
    ts: str
    session: str
    feature: str | None
    shape: Shape


@dataclass
class Topic:
    """Something that the person said in several sessions."""

    context: Context
    sightings: list[Sighting]
    wordings: list[str]  # the commonest first


class _Hashed(NamedTuple):
    signal: Signal
    shape: Shape


class Signals:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._key_file = project.personal("learning/key")
        self._key = files.read_bytes(self._key_file) or os.urandom(32).hex().encode()
        self._unsaved: list[_Hashed] = []
        self.topics: dict[str, Topic] = {}  # by their hash

    def add(self, sightings: list[Sighting]) -> None:
        """Store those that are not stored yet. From a sandbox they go to the inbox, and count meanwhile."""
        if not sightings:
            return
        self.save_key()
        stored = {signal["id"] for signal in steps.signals(records.of(self._project))}
        new = [each for each in map(self._hashed, sightings) if each.signal["id"] not in stored]
        if new:
            rows = [{**each.signal, "shape": each.shape} for each in new]
            inbox.write_or_leave(self._project, lambda: self._store(rows), "signals", {"rows": rows})
            self._unsaved += new

    def pretend(self, sightings: list[Sighting]) -> None:
        """Count these as stored, for a dry run."""
        self._unsaved.extend(map(self._hashed, sightings))

    def include(self, topics: list[Topic]) -> None:
        """Count the topics' signals, which are never stored."""
        for topic in topics:
            self.pretend(topic.sightings)
            self.topics[self._unsaved[-1].signal["context"]] = topic

    def save_key(self) -> None:
        """Make the hashes of signals that are not stored the same in every later run."""
        files.create(self._key_file, self._key)
        self._key = files.read_bytes(self._key_file) or self._key  # another process may have been quicker

    def ids_of(self, sightings: list[Sighting]) -> set[str]:
        return {self._hashed(sighting).signal["id"] for sighting in sightings}

    def read(self) -> list[Signal]:
        """Return all signals, oldest first."""
        found = [each.signal for each in self._unsaved] + steps.signals(records.of(self._project))
        distinct = {signal["id"]: signal for signal in found}
        return sorted(distinct.values(), key=lambda signal: (signal["ts"], signal["id"]))

    def context_of(self, signals: list[Signal]) -> Context | None:
        """Return what stands behind these signals' hash, if a rule could name it."""
        if signals and signals[0]["context"] in self.topics:
            return self.topics[signals[0]["context"]].context
        known = steps.signal_shapes(records.of(self._project), signals[0]["context"]) if signals else {}
        known |= {each.signal["id"]: each.shape for each in self._unsaved}
        shapes = [known[signal["id"]] for signal in signals if signal["id"] in known]
        if not shapes:
            return None
        shared = contexts.shared(shapes)
        kind = shared["kind"]
        if kind not in SUBJECTS:
            return None
        return {"kind": kind, "subject": shared["subject"]}

    def _store(self, rows: list[Json]) -> None:
        record = records.of(self._project)
        with record.writing():
            steps.add_signals(record, rows)
            if any(row["type"] in THRESHOLDS for row in rows):
                sessions.claim(record, PROJECT, LEARNING_NEWS)

    def _hashed(self, sighting: Sighting) -> _Hashed:
        context = self._hash(f"{sighting.shape['kind']} {sighting.shape['subject']}")
        signal: Signal = {
            "id": self._hash(f"{sighting.type} {sighting.origin} {context}"),
            "context": context,
            "ts": sighting.ts,
            "session": sighting.session,
            "feature": sighting.feature,
            "type": sighting.type,
        }
        return _Hashed(signal, sighting.shape)

    def _hash(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="replace"), "sha256").hexdigest()[:16]
