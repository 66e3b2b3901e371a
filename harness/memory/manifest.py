"""Choosing the few entries that a session is told of, and the point to resume from."""

from __future__ import annotations

from harness.base import tokens
from harness.memory import entries, legacy
from harness.project.messages import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.memory.store import Memory

MOST_LINES, DECISION_LINES, AUTOMATIC_LINES = 15, 5, 3
TOKEN_CAP = 1000


class Manifest:
    def __init__(self, memory: Memory) -> None:
        project = memory.project
        self._branch = project.branch
        feature = project.feature_of(self._branch)
        self._checkpoint = legacy.checkpoint(project, self._branch, feature)
        self._features = [name for name in (feature, self._checkpoint.get("feature")) if name]
        self._live = memory.live
        self.total = len(self._live)
        self.entries = self._choose()

    def _rank(self, entry: Json) -> tuple[bool, str]:
        return entry.get("feature") in self._features, entry["ts"]

    def _choose(self) -> list[Json]:
        ranked = sorted(self._live, key=self._rank, reverse=True)
        chosen = [entry for entry in ranked if entry["kind"] == "decision"][:DECISION_LINES]
        room = TOKEN_CAP - sum(tokens.upper_estimate(entries.line(entry)) for entry in chosen)
        reserved, sessions = set(map(id, chosen)), set[str]()
        for entry in ranked:
            if len(chosen) == MOST_LINES:
                break
            if entries.is_automatic(entry):
                session = str(entry.get("session") or entry["id"])
                if session in sessions or len(sessions) == AUTOMATIC_LINES:
                    continue
                sessions.add(session)
            if id(entry) not in reserved:
                room -= tokens.upper_estimate(entries.line(entry))
                if room < 0:
                    break
                chosen.append(entry)
        return sorted(chosen, key=self._rank, reverse=True)

    def resume_point(self, session: str = "") -> list[str]:
        """From this branch's latest snapshot and checkpoint. `session` rules out other sessions' automatic ones."""
        snapshots = [
            entry
            for entry in self._live
            if entry["kind"] == entries.SNAPSHOT
            and self._is_of_branch(entry)
            and not (session and entries.is_automatic(entry) and entry.get("session") != session)
        ]
        lines = []
        # CCC-MAGI's scratchpad is dated by its file, so it yields to any other.
        snapshots.sort(key=lambda entry: (entry.get("source") != "legacy-scratchpad", entry["ts"]))
        # An automatic snapshot with nothing to resume, such as a quick fix's, does not erase a handoff.
        if snapshots and not _intent(snapshots[-1]) and not snapshots[-1].get("open_problems"):
            snapshots = [entry for entry in snapshots if not entries.is_automatic(entry)]
        for latest in snapshots[-1:]:
            intent = _intent(latest)
            lines += [f"- Next intent: {entries.quoted(intent, 300)}"] * bool(intent)
            problems = entries.listed(latest, "open_problems", "what")[:5]
            lines += [f"- Open problem: {entries.quoted(problem, 160)}" for problem in problems]
            if lines:
                lines.insert(0, say("start.resume", id=entries.line(latest).split()[0], date=latest["ts"][:10]))
        if self._checkpoint:
            date = entries.quoted(str(self._checkpoint.get("last_activity_at"))[:10], 10).strip('"')
            stands = entries.quoted(legacy.checkpoint_in_words(self._checkpoint), 300)
            lines.append(say("start.checkpoint", date=date, stands=stands))
        return lines

    def _is_of_branch(self, snapshot: Json) -> bool:
        if "branch" in snapshot:
            return bool(snapshot["branch"] == self._branch)
        return snapshot.get("feature") in (self._features or [None])


def _intent(snapshot: Json) -> str:
    return str(snapshot.get("next_intent") or "").replace("(unset)", "")
