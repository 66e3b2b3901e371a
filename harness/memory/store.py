"""Reading memory."""

from __future__ import annotations

from harness.base import clock, files, jsonl
from harness.memory import entries, legacy, places
from harness.project import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.base.shapes import Json
    from harness.project.paths import Project


class Memory:
    """Recall and shared memory, read once. Repeats are dropped and retired entries are marked."""

    def __init__(self, project: Project, days: float) -> None:
        self.project = project
        self._cutoff = clock.ago(days * clock.DAY)
        shared, observations, snapshots = (
            self._read(jsonl.read(path)) for path in (places.shared_file(project), *places.recall_files(project))
        )
        personal = observations + snapshots
        waiting = self._read(row for _, parcel in inbox.pending(project, ".entries") for row in parcel.get("rows", ()))
        older = self._read(legacy.notes(project))
        self._shared_ids = {entry["id"] for entry in shared}
        everything = {entries.identity(entry): entry for entry in older + personal + waiting + shared}.values()
        self._retirements = {str(row.get("retires")): row for row in everything if row["kind"] == entries.RETIREMENT}
        notes = [entry for entry in everything if entry["kind"] != entries.RETIREMENT]
        self.entries = list(map(self.marked, notes)) if self._retirements else notes
        self.archive_is_due = any(self.is_due(entry) for entry in personal if entry["ts"] < self._cutoff)

    @staticmethod
    def _read(rows: Iterable[Json]) -> list[Json]:
        return [entries.complete(row) for row in rows if isinstance(row, dict) and row]

    def marked(self, entry: Json) -> Json:
        if self._retirements and (retirement := self._retirement(entry)):
            return entry | {"retired": retirement["ts"] or True, "superseded_by": retirement.get("by")}
        return entry

    def _retirement(self, entry: Json) -> Json | None:
        return self._retirements.get(entry["id"]) or self._retirements.get(f"{entry['id']}@{entry['ts']}")

    def is_shared(self, entry: Json) -> bool:
        return entry["id"] in self._shared_ids

    def is_due(self, entry: Json) -> bool:
        """A decision in force never ages. Nor does a retirement, since it marks entries of every tier."""
        if not "" < entry["ts"] < self._cutoff or entry["kind"] == entries.RETIREMENT:
            return False
        return entry["kind"] != "decision" or self._retirement(entry) is not None

    @property
    def recent(self) -> list[Json]:
        """Without what is due but not yet moved, or stands in an older file that is never rewritten."""
        cutoff = self._cutoff
        return [each for each in self.entries if each["ts"] >= cutoff or not self.is_due(each) or self.is_shared(each)]

    @property
    def live(self) -> list[Json]:
        return [entry for entry in self.recent if "retired" not in entry]

    def is_id(self, word: str) -> bool:
        """Whether a word is meant as an id. Older folders have ids of any form."""
        if entries.looks_like_id(word) or any(entry["id"] == word for entry in self.entries):
            return True
        return "-" in word and any(map(str.isdigit, word)) and bool(self.find(word))

    def find(self, reference: str) -> list[Json]:
        """By `ID` or `ID@TIME`, in any tier."""
        wanted, _, ts = reference.partition("@")
        found = [entry for entry in self.entries if entry["id"].lower() == wanted.lower()]
        needle = wanted.lower().encode(errors="replace")
        for path in places.archive_files(self.project):
            content = files.read_bytes(path)
            if needle in content.lower() or content.count(b'"id"') < content.count(b"\n"):
                lines = (line for line in content.split(b"\n") if needle in line.lower() or b'"id"' not in line)
                rows = self._read(row for line in lines if (row := jsonl.parse(line)))
                found += [self.marked(row) for row in rows if row["id"].lower() == wanted.lower()]
        distinct = {entries.identity(entry): entry for entry in found}.values()
        return [entry for entry in distinct if ts in ("", entry["ts"])]
