"""Choosing the few entries that a session is told of, and the point to resume from."""

from harness.base import clock, one_line, tokens_at_most
from harness.memory import entries, legacy, standing
from harness.memory.reader import Memory
from harness.memory.shapes import Entry, Snapshot
from harness.project import say

MOST_LINES = 15
DECISION_LINES = 5  # kept for decisions, however old
AUTOMATIC_LINES = 3
TOKEN_CAP = 1000
_MOST_PROBLEMS = 5


class Manifest:
    """`entries` are the chosen ones, of `total`: those of the branch's feature first, then the newest.

    Standing instructions are given apart, so they take no line of the manifest.
    """

    def __init__(self, memory: Memory) -> None:
        self._branch = memory.project.branch
        feature = memory.project.feature_of(self._branch)
        self._checkpoint = legacy.checkpoint(memory.project, self._branch, feature)
        # A checkpoint's name for the feature need not be the one that the branch gives.
        self._features = [name for name in (feature, self._checkpoint.get("feature")) if name]
        self._live = memory.live
        given = {note["id"] for note in standing.among(self._live)[: standing.MOST]}
        others = [entry for entry in self._live if entry["id"] not in given]
        self.total = len(others)
        others = [entry for entry in others if not entries.is_automatic(entry) or self._is_of_branch(entry)]
        self.entries = [memory.marked(entry) for entry in self._ranked(_chosen(self._ranked(others)))]

    def _ranked(self, found: list[Entry]) -> list[Entry]:
        return sorted(found, key=lambda entry: (entry["feature"] in self._features, entry["ts"]), reverse=True)

    def resume_point(self, session: str = "", pad: str = "", pad_of: str = "", started: str = "") -> list[str]:
        """Return lines on the branch's latest snapshot and checkpoint.

        They add to `pad`, the scratchpad of the session `pad_of`, which is newer than its automatic snapshots.
        A `session` at work gets no other's automatic snapshot, nor a handoff that another made after it `started`.
        """
        lines = []
        found = [entry for entry in self._live if entry["kind"] == entries.SNAPSHOT and self._is_of_branch(entry)]
        if session:
            found = [each for each in found if entries.session_of(each) == session or _was_handed_on(each, started)]
        snapshot = _to_resume_from(found)
        if snapshot and not (pad_of and entries.is_automatic(snapshot) and entries.session_of(snapshot) == pad_of):
            lines += _resume_lines(snapshot, pad)
        if self._checkpoint:
            date = entries.quoted(legacy.last_activity(self._checkpoint)[:10], 10).strip('"')
            stands = entries.quoted(legacy.checkpoint_in_words(self._checkpoint), 300)
            lines.append(say("start.checkpoint", date=date, stands=stands))
        return lines

    def _is_of_branch(self, snapshot: Entry) -> bool:
        if "branch" in snapshot:
            return snapshot.get("branch") == self._branch
        return snapshot["feature"] in (self._features or [None])


def _was_handed_on(snapshot: Snapshot, started: str) -> bool:
    is_of_parallel_work = bool(entries.session_of(snapshot)) and snapshot["ts"] > started
    return not entries.is_automatic(snapshot) and not is_of_parallel_work


def _chosen(ranked: list[Entry]) -> list[Entry]:
    """Return the first decisions, and as many of the first other entries as the caps allow."""
    chosen: list[Entry] = [entry for entry in ranked if entry["kind"] == "decision"]
    del chosen[DECISION_LINES:]
    room = TOKEN_CAP - sum(tokens_at_most(entries.line(entry)) for entry in chosen)
    sessions: set[str] = set()
    for entry in ranked:
        if entries.is_automatic(entry):  # only the first of each of the first few sessions
            session = entries.session_of(entry) or entry["id"]
            if session in sessions or len(sessions) == AUTOMATIC_LINES:
                continue
            sessions.add(session)
        elif entry in chosen:
            continue
        room -= tokens_at_most(entries.line(entry))
        if room < 0 or len(chosen) == MOST_LINES:
            break
        chosen.append(entry)
    return chosen


def _to_resume_from(snapshots: list[Snapshot]) -> Snapshot | None:
    # CCC-MAGI's scratchpad is dated by its file, so it yields to any other.
    snapshots = sorted(snapshots, key=lambda snapshot: (snapshot["source"] != "legacy-scratchpad", snapshot["ts"]))
    # An automatic snapshot with nothing to resume, such as a quick fix's, does not erase a handoff.
    if snapshots and not _intent(snapshots[-1]) and not snapshots[-1]["open_problems"]:
        snapshots = [snapshot for snapshot in snapshots if not entries.is_automatic(snapshot)]
    return snapshots[-1] if snapshots else None


def _resume_lines(snapshot: Snapshot, told: str) -> list[str]:
    told = one_line(told)
    lines = []
    intent = _intent(snapshot)
    if one_line(intent) not in told:
        lines.append(f"- Next intent: {entries.quoted(intent, 300)}")
    for problem in entries.listed(snapshot, "open_problems", "what")[:_MOST_PROBLEMS]:
        if one_line(problem) not in told:
            lines.append(f"- Open problem: {entries.quoted(problem, 160)}")
    date = clock.to_the_day(snapshot["ts"])
    return [say("start.resume", id=f"[{entries.shown_id(snapshot)}]", date=date), *lines] if lines else []


def _intent(snapshot: Snapshot) -> str:
    """Return the next intent, without CCC-MAGI's word for none."""
    return str(snapshot["next_intent"] or "").replace("(unset)", "")
