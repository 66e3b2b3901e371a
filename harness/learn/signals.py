"""The store of signals. A signal holds a keyed hash of its context, and the way back is a file apart."""

import hmac
import os
from dataclasses import dataclass
from typing import NamedTuple, cast

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.base.shapes import Json
from harness.guard.rules import SUBJECTS
from harness.learn import contexts, news
from harness.learn.shapes import Context, HashedShape, Shape, Signal, SignalType
from harness.project.paths import Project

TYPES: tuple[SignalType, ...] = ("override", "regret", "memory-ref")  # those that are stored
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
    shape: HashedShape


class Signals:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._key = files.read_bytes(self._path("key")) or os.urandom(32).hex().encode()
        self._unsaved: list[_Hashed] = []
        self.topics: dict[str, Topic] = {}  # by their hash

    def add(self, sightings: list[Sighting], patience: float = COMMAND_PATIENCE) -> None:
        """Store those that are not stored yet."""
        if not sightings:
            return
        with locked(self._path(".lock"), patience):
            self._settle_key()
            for signal_type in {sighting.type for sighting in sightings}:
                self._append_new(signal_type, [sighting for sighting in sightings if sighting.type == signal_type])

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
        with locked(self._path(".lock")):
            self._settle_key()

    def ids_of(self, sightings: list[Sighting]) -> set[str]:
        return {self._hashed(sighting).signal["id"] for sighting in sightings}

    def read(self) -> list[Signal]:
        """Return all signals, oldest first, or raise: a count from part of them could promote the wrong thing."""
        found = [each.signal for each in self._unsaved]
        try:
            for signal_type in TYPES:
                found += _read_signals(self._file_of(signal_type))
        except (OSError, HarnessError) as error:
            raise HarnessError(f"A signal file cannot be read, so nothing is promoted or applied. {error}") from None
        distinct = {signal["id"]: signal for signal in found}
        return sorted(distinct.values(), key=lambda signal: (signal["ts"], signal["id"]))

    def context_of(self, signals: list[Signal]) -> Context | None:
        """Return what stands behind these signals' hash, if a rule could name it."""
        if signals and signals[0]["context"] in self.topics:
            return self.topics[signals[0]["context"]].context
        ids = {signal["id"] for signal in signals}
        known = [cast(HashedShape, row) for row in jsonl.read(self._path("contexts.jsonl")) if _is_shape(row)]
        known += [each.shape for each in self._unsaved]
        shapes = [shape for shape in known if shape["id"] in ids]
        if not shapes:
            return None
        shared = contexts.shared(shapes)
        kind = shared["kind"]
        if kind not in SUBJECTS:
            return None
        return {"kind": kind, "subject": shared["subject"]}

    def _path(self, name: str) -> str:
        return self._project.personal(f"learning/{name}")

    def _file_of(self, signal_type: SignalType) -> str:
        return self._path(f"signals/{signal_type}.jsonl")

    def _settle_key(self) -> None:
        """Take the key that another process may have saved meanwhile, or else save ours."""
        if saved := files.read_bytes(self._path("key")):
            self._key = saved
        else:
            files.replace(self._path("key"), self._key, durable=True)

    def _append_new(self, signal_type: SignalType, sightings: list[Sighting]) -> None:
        path = self._file_of(signal_type)
        stored = {jsonl.text_at(row, "id") for row in jsonl.read(path)}
        by_id = {each.signal["id"]: each for each in map(self._hashed, sightings)}
        new = [each for signal_id, each in by_id.items() if signal_id not in stored]
        if new and signal_type in THRESHOLDS:
            jsonl.append(self._path("contexts.jsonl"), [each.shape for each in new])
            news.announce(self._project)
        jsonl.append(path, [each.signal for each in new])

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
        return _Hashed(signal, {"id": signal["id"], "context": context, **sighting.shape})

    def _hash(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="replace"), "sha256").hexdigest()[:16]


def _read_signals(path: str) -> list[Signal]:
    signals = []
    for number, row in jsonl.read_strictly(path):
        if row.get("type") not in TYPES or not _has_texts(row, "id", "ts", "session", "context"):
            raise HarnessError(f"{path}:{number}: not a signal. Mend or delete that line.")
        row.setdefault("feature", None)
        signals.append(cast(Signal, row))
    return signals


def _is_shape(row: Json) -> bool:
    return _has_texts(row, "id", "kind", "subject")


def _has_texts(row: Json, *keys: str) -> bool:
    return all(isinstance(row.get(key), str) for key in keys)
