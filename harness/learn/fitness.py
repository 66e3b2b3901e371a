"""How a pattern fares in the sessions on record."""

from collections.abc import Iterator
from functools import cached_property

from harness.base.shapes import Json
from harness.guard import rule_book
from harness.learn import contexts, sources
from harness.project.paths import Project
from harness.session import audit
from harness.session.folder import Session, all_sessions

READY_SESSIONS, EXPIRY_SESSIONS = 5, 20


class Record:
    """The sessions that have had a prompt or a call."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.sessions = [
            each for each in all_sessions(project) if each.summary.get("prompts") or each.summary.get("calls")
        ]

    @cached_property
    def steps(self) -> dict[str, list[Json]]:
        kept = ("call", "undo")
        return {each.id: [step for step in audit.steps(each) if step.get("kind") in kept] for each in self.sessions}

    @cached_property
    def _firings(self) -> dict[str, list[Json]]:
        return rule_book.firings(self.project)

    def calls_with(self, context: Json) -> Iterator[tuple[Session, Json]]:
        for session in self.sessions:
            calls = (step for step in self.steps[session.id] if step["kind"] == "call")
            yield from ((session, call) for call in calls if contexts.occurs_in(session, context, call))

    def sessions_since(self, moment: str) -> int:
        return sum(session.summary["started"] > moment for session in self.sessions)

    def overrides_per_session(self, signals: list[Json], feature: str | None) -> float:
        """Layer 1."""
        ids = {session.id for session in self.sessions if sources.feature_of(session) == feature}
        overrides = sum(signal["type"] == "override" and signal["session"] in ids for signal in signals)
        return round(overrides / len(ids), 3) if ids else 0.0

    def fitness(self, entry: Json, signals: list[Json]) -> Json:
        own = [signal for signal in signals if signal["context"] == entry["hash"]]
        corrected = {signal["session"] for signal in own} & {session.id for session in self.sessions}
        met = corrected | {session.id for session, _ in self.calls_with(entry["context"])}
        firings = self._firings.get(entry.get("applied", {}).get("rule", {}).get("id"), [])
        last_sign = max((str(row.get("ts")) for row in own + firings), default="")
        return {
            "layer1": self.overrides_per_session(signals, entry["feature"]),
            "layer2": round(len(corrected) / len(met), 3) if met else None,
            "sessions": len(met),
            "ready": len(met) >= READY_SESSIONS,
            "firings": len(firings),
            "expired": self.sessions_since(last_sign) >= EXPIRY_SESSIONS,
        }


def before_and_after(entry: Json, signals: list[Json]) -> tuple[int, int | None]:
    """Overrides of the pattern's context, on either side of its approval."""
    times = [signal["ts"] for signal in signals if signal["context"] == entry["hash"] and signal["type"] == "override"]
    if "applied" not in entry:
        return len(times), None
    before = sum(ts <= entry["applied"]["ts"] for ts in times)
    return before, len(times) - before
