"""The candidates for a session's compaction point, and the memory of where others compacted."""

import json

from harness import hosts
from harness.base import jsonl
from harness.project.paths import Project
from harness.session.summary import Tokens
from harness.store import record as records
from harness.store import sessions
from harness.store.database import Record
from harness.store.sessions import PROJECT

_FLAG = "compaction "
_CROSSING = 1.05  # how far above its point the size that the host reports usually lies


class Points:
    """Where a session may compact: by the host's settings and rule, and by what sessions were seen to do.

    The project's flags have two kinds of key. "HOST MODEL" gives the last point on any version, for a model that no
    rule knows. "HOST VERSION MODEL SETUP" gives `compacted_at` or `survived`. SETUP is the rule's point, which
    tells one window from another, or "settings" if those set the point.
    """

    def __init__(self, project: Project | None, host: str, known: Tokens) -> None:
        self._known = known
        self._expected = hosts.window(host).compaction_points(
            project, known["model"], known["window"], known["version"]
        )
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
        if point and self._fits_window(point):
            return expected if point == self._first else [(point, "seen-before"), *expected]
        return self._above(jsonl.number_at(sighting, "survived") or 0) or self._on_any_version()

    def _fits_window(self, point: int) -> bool:
        """A session that did not tell its window may have had a larger one than this."""
        window = self._known["window"]
        return not window or point <= window * _CROSSING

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
        seen: dict[str, object] = {}
        if self._source == "host-settings":
            if compacted_at:
                seen[self._settings_key] = {"compacted_at": compacted_at}
        elif sighting := self._own_sighting():
            seen[self._model_key] = compacted_at
            seen[self._rule_key] = sighting
        elif self._outlived_its_point():
            seen[self._rule_key] = {"survived": self._known["survived"]}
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

    def _outlived_its_point(self) -> bool:
        point, _ = next(iter(self.candidates()), (0, ""))
        return 0 < point <= self._known["survived"]

    def _on_any_version(self) -> list[tuple[int, str]]:
        point = self._own_compaction() or jsonl.number_at(self._stored, self._model_key)
        return [(point, "seen-before")] if point else []
