"""The store of signals. A signal holds a keyed hash of its context, and the way back is a file apart."""

import hmac
import os
from dataclasses import dataclass

from harness.base import files, jsonl
from harness.base.errors import HarnessError
from harness.base.locks import COMMAND_PATIENCE, locked
from harness.base.shapes import Json
from harness.guard.rules import SUBJECTS
from harness.learn import contexts
from harness.learn.watch import NEWS
from harness.project.paths import Project

TYPES = ("override", "regret", "memory-ref")
THRESHOLDS = {"override": 3, "regret": 1}
NO_SESSION = "terminal"


@dataclass
class Sighting:
    """A signal before it is hashed. The same `origin` and shape always make the same signal."""

    type: str
    origin: str
    ts: str
    session: str
    feature: str | None
    shape: Json


class Signals:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._key = files.read_bytes(self._path("key")) or os.urandom(32).hex().encode()
        self._unsaved: list[tuple[Json, Json]] = []

    def _path(self, name: str) -> str:
        return self._project.personal(f"learning/{name}")

    def _hash(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="replace"), "sha256").hexdigest()[:16]

    def _rows(self, sighting: Sighting) -> tuple[Json, Json]:
        context = self._hash(f"{sighting.shape['kind']} {sighting.shape['subject']}")
        identity = {"id": self._hash(f"{sighting.type} {sighting.origin} {context}"), "context": context}
        about = {"ts": sighting.ts, "session": sighting.session, "feature": sighting.feature, "type": sighting.type}
        return identity | about, identity | sighting.shape

    def add(self, sightings: list[Sighting], patience: float = COMMAND_PATIENCE) -> None:
        if not sightings:
            return
        with locked(self._path(".lock"), patience):
            self._key = files.read_bytes(self._path("key")) or self._key
            if not files.size(self._path("key")):
                files.replace(self._path("key"), self._key, durable=True)
            for kind in {sighting.type for sighting in sightings}:
                path = self._path(f"signals/{kind}.jsonl")
                known = {row.get("id") for row in jsonl.read(path)}
                pairs = (self._rows(sighting) for sighting in sightings if sighting.type == kind)
                new = {signal["id"]: (signal, shape) for signal, shape in pairs if signal["id"] not in known}.values()
                if new and kind in THRESHOLDS:
                    jsonl.append(self._path("contexts.jsonl"), [shape for _, shape in new])
                    files.create(self._project.personal(NEWS))
                jsonl.append(path, [signal for signal, _ in new])

    def pretend(self, sightings: list[Sighting]) -> None:
        """For a dry run: these count as stored."""
        self._unsaved += map(self._rows, sightings)

    def read(self) -> list[Json]:
        """All of them or an error, since a count from part of the signals could promote the wrong thing."""
        found = [signal for signal, _ in self._unsaved]
        for path in (self._path(f"signals/{kind}.jsonl") for kind in TYPES):
            try:
                for number, row in jsonl.read_strictly(path):
                    if row.get("type") not in TYPES or not all(
                        isinstance(row.get(key), str) for key in ("id", "ts", "session", "context")
                    ):
                        raise HarnessError(f"{path}:{number}: not a signal. Mend or delete that line.")
                    found.append(row)
            except (OSError, HarnessError) as error:
                raise HarnessError(
                    f"A signal file cannot be read, so nothing is promoted or applied. {error}"
                ) from None
        return sorted({signal["id"]: signal for signal in found}.values(), key=lambda each: (each["ts"], each["id"]))

    def context_of(self, signals: list[Json]) -> Json | None:
        """What stands behind these signals' hash, if a rule could name it."""
        ids = {signal["id"] for signal in signals}
        stored = jsonl.read(self._path("contexts.jsonl")) + [shape for _, shape in self._unsaved]
        shapes = [shape for shape in stored if shape.get("id") in ids and shape.get("kind") in SUBJECTS]
        return contexts.shared(shapes) if shapes else None
