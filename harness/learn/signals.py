"""Signals, and the candidates that they cluster in. A model is shown only a keyed hash of a signal's context."""

import hmac
import math
import os
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple, cast

from harness.base import clock, files
from harness.base.steps import CallStep, UndoStep
from harness.guard.rules import SUBJECTS
from harness.learn import contexts
from harness.learn.shapes import Context, Shape, Signal, SignalType
from harness.memory import entries
from harness.memory.shapes import Entry
from harness.project import Project, inbox, slots
from harness.session import Session, audit
from harness.store import learning, sessions, steps
from harness.store import record as records
from harness.store.sessions import LEARNING_NEWS, PROJECT

THRESHOLDS: dict[SignalType, int] = {"override": 3, "regret": 1, "said": 3}
NO_SESSION = "terminal"
_UNCHALLENGED_PER_SIGNAL = 2
_LOOK_AHEAD = 50  # signals


class Sighting(NamedTuple):
    """A signal before it is hashed. The same `origin` and shape always make the same signal."""

    type: SignalType
    origin: str
    ts: str
    session: str
    feature: str | None
    shape: Shape
    hash: str = ""  # of its context, where an earlier signal has settled that


class Signals:
    """Makes signals with this clone's key, and stores them."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._key_file = project.personal("learning/key")
        self._key = files.read_bytes(self._key_file) or os.urandom(32).hex().encode()

    def id_of(self, of_type: SignalType, origin: str, context: str) -> str:
        return self._hash(f"{of_type} {origin} {context}")

    def add(self, sightings: list[Sighting]) -> None:
        """Store those that are not stored yet. From a sandbox they go to the inbox."""
        if not sightings:
            return
        self.save_key()
        made = [self.hashed(sighting) for sighting in sightings]
        stored = set(learning.stored_signal_ids(records.of(self._project), [signal["id"] for signal in made]))
        if new := [signal for signal in made if signal["id"] not in stored]:
            inbox.write_or_leave(self._project, lambda: self._store(new), "signals", {"rows": [*map(dict, new)]})

    def save_key(self) -> None:
        """Make the hashes the same in every later run."""
        files.create(self._key_file, self._key)
        self._key = files.read_bytes(self._key_file) or self._key  # another process may have been quicker

    def _store(self, rows: list[Signal]) -> None:
        record = records.of(self._project)
        with record.writing():
            steps.add_signals(record, rows)
            if any(row["type"] in THRESHOLDS for row in rows):
                sessions.claim(record, PROJECT, LEARNING_NEWS)

    def hashed(self, sighting: Sighting) -> Signal:
        shape = sighting.shape
        context = sighting.hash or self._hash(f"{shape['kind']} {shape['subject']}")
        return {
            "id": self.id_of(sighting.type, sighting.origin, context),
            "context": context,
            "ts": sighting.ts,
            "session": sighting.session,
            "feature": sighting.feature,
            "type": sighting.type,
            "shape": {**shape, "subject": ""} if shape["kind"] == "instruction" else shape,  # words stay in the prompt
        }

    def _hash(self, text: str) -> str:
        return hmac.new(self._key, text.encode(errors="replace"), "sha256").hexdigest()[:16]


# Where they come from


def overrides(session: Session) -> list[Sighting]:
    """Return what the person refused or undid."""
    found = []
    feature = session.project.feature_of(session.branch)
    for step in cast(list[CallStep | UndoStep], audit.corrections(session)):
        # A call goes by its id alone, because a forked session repeats its parent's calls.
        origin = step["id"] if step["kind"] == "call" and step["id"] else f"{session.id} {step['ts']}"
        for shape in contexts.of_call(session, step):
            found.append(Sighting("override", origin, step["ts"], session.id, feature, shape))
    return found


def regrets_in_memory(project: Project, memory: list[Entry]) -> list[Sighting]:
    """Return the files of standing failures, and of decisions that were superseded."""
    by_id = {entry["id"]: entry for entry in memory}
    found = []
    for entry in memory:
        if entry["kind"] == "failure" and "retired" not in entry:
            occasion: Entry = entry
        elif entry["kind"] == "decision" and "superseded_by" in entry and entry["superseded_by"]:
            occasion = by_id.get(entry["superseded_by"], entry)
        else:
            continue
        session_id = entries.session_of(occasion) or NO_SESSION
        for shape in contexts.of_files(project, entries.listed(entry, "files")):
            found.append(Sighting("regret", entry["id"], occasion["ts"], session_id, entry["feature"], shape))
    return found


def memory_ref(project: Project, session_id: str | None, entry: Entry) -> Sighting:
    """Return the sighting of a recalled entry, which counts once a session."""
    session = session_id or NO_SESSION
    shape: Shape = {"kind": "entry", "subject": entry["id"]}
    return Sighting("memory-ref", session, clock.now(), session, project.feature, shape)


# Candidates


class Candidate(NamedTuple):
    """The signals of one type and context, oldest first."""

    type: SignalType
    hash: str
    signals: list[Signal]

    @property
    def id(self) -> str:
        return f"{self.type}-{self.hash}"

    @property
    def feature(self) -> str | None:
        """Return the feature in which it happened most."""
        return Counter(signal["feature"] for signal in self.signals).most_common(1)[0][0]

    def context(self) -> Context | None:
        """Return what stands behind the hash, if there are signals enough and a rule or an instruction can name it."""
        shapes = [signal["shape"] for signal in self.signals if signal["shape"]]
        if not shapes or len(self.signals) < THRESHOLDS[self.type]:
            return None
        shared = contexts.shared(shapes)
        kind = shared["kind"]
        if kind in ("instruction", "check"):
            return {"kind": kind, "subject": shapes[0].get("command", "")}
        return {"kind": kind, "subject": shared["subject"]} if kind in SUBJECTS else None


def ranked(signals: list[Signal]) -> list[Candidate]:
    """Return the candidates, those with the most signals first, and then by weight and by age."""
    clusters = defaultdict(list)
    for signal in sorted(signals, key=lambda signal: (signal["ts"], signal["id"])):
        clusters[signal["type"], signal["context"]].append(signal)
    per_session = Counter(signal["session"] for signal in signals)

    def rank(candidate: Candidate) -> tuple[int, float, str, str]:
        own = Counter(signal["session"] for signal in candidate.signals)
        frequency = sum(count / per_session[session] for session, count in own.items())
        rarity = math.log((1 + len(per_session)) / (1 + len(own))) + 1
        weight = round(rarity * frequency, 6)  # TF-IDF, with sessions as the documents
        return -own.total(), -weight, candidate.signals[0]["ts"], candidate.id

    return sorted((Candidate(*key, members) for key, members in clusters.items()), key=rank)


def lacking(project: Project, candidate: Candidate, context: Context) -> int:
    """Return how many more signals a rule needs at least. Most corrections are not about the call that they stop."""
    own = candidate.signals
    if candidate.type == "regret":
        from harness.memory.reader import Memory

        memory = Memory(project, slots.current(project)["archive_after_days"])
        decisions: list[Entry] = [entry for entry in memory.entries if entry["kind"] == "decision"]
        superseded = map(Signals(project).hashed, regrets_in_memory(project, decisions))
        if {signal["id"] for signal in own} <= {signal["id"] for signal in superseded}:
            return 1  # a change of mind alone is no mistake
    calls = contexts.unchallenged(project, context, own[0]["ts"], own[0]["session"])
    passed = sum(1 for _ in islice(calls, _UNCHALLENGED_PER_SIGNAL * (len(own) + _LOOK_AHEAD)))
    return max(math.ceil(passed / _UNCHALLENGED_PER_SIGNAL) - len(own), 0)
