"""How a pattern fares in the sessions on record."""

from collections.abc import Iterator
from functools import cached_property

from harness.base.steps import CallStep, PromptStep, UndoStep
from harness.learn import contexts, sources
from harness.learn.shapes import Context, Fitness, LedgerEntry, Signal
from harness.project import Project
from harness.session import Session, all_sessions, audit
from harness.store import record as records
from harness.store import steps as stored_steps
from harness.store.steps import Hit

READY_SESSIONS = 5
EXPIRY_SESSIONS = 20

Deed = CallStep | UndoStep | PromptStep


class Record:
    """The sessions that have had a prompt or a call."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._logs: dict[str, list[Deed]] = {}

    @cached_property
    def sessions(self) -> list[Session]:
        return [each for each in all_sessions(self.project) if each.summary["prompts"] or each.summary["calls"]]

    def log(self, session: Session) -> list[Deed]:
        """Return the session's prompts, calls and undoings in order. Each log is read once."""
        if session.id not in self._logs:
            self._logs[session.id] = _deeds(session)
        return self._logs[session.id]

    @cached_property
    def steps(self) -> dict[str, list[CallStep | UndoStep]]:
        """Return each session's calls and undoings, by its id."""
        return {each.id: [step for step in self.log(each) if step["kind"] != "prompt"] for each in self.sessions}

    @cached_property
    def _hits(self) -> dict[str, list[Hit]]:
        return stored_steps.hits(records.of(self.project))

    def calls(self) -> Iterator[tuple[Session, CallStep]]:
        for session in self.sessions:
            for step in self.steps[session.id]:
                if step["kind"] == "call":
                    yield session, step

    def calls_with(self, context: Context) -> Iterator[tuple[Session, CallStep]]:
        """Yield the calls that a rule for this context would have met."""
        for session, call in self.calls():
            if contexts.occurs_in(session, context, call):
                yield session, call

    def sessions_since(self, moment: str) -> int:
        return sum(session.summary["started"] > moment for session in self.sessions)

    def overrides_per_session(self, signals: list[Signal], feature: str | None) -> float:
        """Return the overrides per session in this feature."""
        ids = {session.id for session in self.sessions if sources.feature_of(session) == feature}
        if not ids:
            return 0.0
        overrides = [signal for signal in signals if signal["type"] == "override" and signal["session"] in ids]
        return round(len(overrides) / len(ids), 3)

    def fitness(self, entry: LedgerEntry, signals: list[Signal]) -> Fitness:
        own = [signal for signal in signals if signal["context"] == entry["hash"]]
        corrected = {signal["session"] for signal in own} & {session.id for session in self.sessions}
        met = corrected | self._sessions_with(entry["context"])
        hits = self._hits_of(entry)
        return {
            "layer1": self.overrides_per_session(signals, entry["feature"]),
            "layer2": round(len(corrected) / len(met), 3) if met else None,
            "sessions": len(met),
            "ready": len(met) >= READY_SESSIONS,
            "firings": len(hits),
            "expired": not _is_silent_by_nature(entry) and self._has_expired(own, hits),
        }

    def _sessions_with(self, context: Context) -> set[str]:
        if context["kind"] == "instruction":
            return {session.id for session in self.sessions}
        return {session.id for session, _ in self.calls_with(context)}

    def _hits_of(self, entry: LedgerEntry) -> list[Hit]:
        if "applied" not in entry or "rule" not in entry["applied"]:
            return []
        return self._hits.get(entry["applied"]["rule"]["id"], [])

    def _has_expired(self, signals: list[Signal], hits: list[Hit]) -> bool:
        times = [signal["ts"] for signal in signals] + [hit["ts"] for hit in hits]
        return self.sessions_since(max(times, default="")) >= EXPIRY_SESSIONS


def _is_silent_by_nature(entry: LedgerEntry) -> bool:
    """What was said need not be said again once it holds, and a rule that is obeyed never fires."""
    return entry["type"] == "said" and entry["status"] == "applied"


def _deeds(session: Session) -> list[Deed]:
    steps = audit.steps(session)
    return [step for step in steps if step["kind"] == "call" or step["kind"] == "undo" or step["kind"] == "prompt"]


def before_and_after(entry: LedgerEntry, signals: list[Signal]) -> tuple[int, int | None]:
    """Return the overrides or sayings of the pattern's context before its approval and, if it has had one, after."""
    own = [signal for signal in signals if signal["context"] == entry["hash"]]
    times = [signal["ts"] for signal in own if signal["type"] in ("override", "said")]
    if "applied" not in entry:
        return len(times), None
    before = sum(ts <= entry["applied"]["ts"] for ts in times)
    return before, len(times) - before
