"""Reading memory."""

from __future__ import annotations

from harness.base import clock, files, jsonl
from harness.memory import entries, legacy, places
from harness.project import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.memory.shapes import Entry, Retirement, Row
    from harness.project.paths import Project


class Memory:
    """Recall and shared memory, read once. Repeats are dropped and retired entries are marked."""

    def __init__(self, project: Project, days: float) -> None:
        self.project = project
        self._cutoff = clock.ago(days * clock.DAY)
        shared = _completed(jsonl.read(places.shared_file(project)))
        personal = _personal_rows(project)
        # Of two copies of an entry, the later one in this order counts.
        rows = _distinct(_completed(legacy.notes(project)) + personal + _waiting_rows(project) + shared)
        self._shared_ids = {row["id"] for row in shared}
        self._retirements = {str(row["retires"]): row for row in rows if row["kind"] == entries.RETIREMENT}
        self.entries = self._marked_entries(rows)
        self.archive_is_due = any(self.is_due(row) for row in personal if row["ts"] < self._cutoff)

    def _marked_entries(self, rows: list[Row]) -> list[Entry]:
        found = [row for row in rows if row["kind"] != entries.RETIREMENT]
        if not self._retirements:
            return found
        return [self.marked(entry) for entry in found]

    def marked(self, entry: Entry) -> Entry:
        """Return the entry, or if it was retired a copy that says when, and what superseded it."""
        retirement = self._retirement(entry)
        if retirement is None:
            return entry
        retired = entry.copy()
        retired["retired"] = retirement["ts"] or True
        retired["superseded_by"] = retirement["by"]
        return retired

    def _retirement(self, entry: Entry) -> Retirement | None:
        return self._retirements.get(entry["id"]) or self._retirements.get(entries.exact_reference(entry))

    def is_shared(self, entry: Entry) -> bool:
        return entry["id"] in self._shared_ids

    def is_due(self, entry: Row) -> bool:
        """Return whether the entry belongs in the archive."""
        if not entry["ts"] or entry["ts"] >= self._cutoff:
            return False
        if entry["kind"] == entries.RETIREMENT:  # it marks entries of every tier
            return False
        if entry["kind"] == "decision":  # it never ages while it is in force
            return self._retirement(entry) is not None
        return True

    @property
    def recent(self) -> list[Entry]:
        """The entries without those that are due: not yet moved, or in an older file that is never rewritten."""
        # Comparing the time first spares most entries a call, which SessionStart would feel.
        return [entry for entry in self.entries if entry["ts"] >= self._cutoff or self._outlives_its_age(entry)]

    def _outlives_its_age(self, entry: Entry) -> bool:
        return not self.is_due(entry) or self.is_shared(entry)

    @property
    def live(self) -> list[Entry]:
        """The recent entries that are not retired."""
        return [entry for entry in self.recent if "retired" not in entry]

    def is_id(self, word: str) -> bool:
        """Return whether a word is meant as an id. Older folders have ids of any form."""
        if entries.looks_like_id(word) or any(entry["id"] == word for entry in self.entries):
            return True
        is_worth_reading_the_archive = "-" in word and any(map(str.isdigit, word))
        return is_worth_reading_the_archive and bool(self.find(word))

    def find(self, reference: str) -> list[Entry]:
        """Return the entries of any tier that `ID` or `ID@TIME` names."""
        wanted, _, ts = reference.partition("@")
        wanted = wanted.lower()
        candidates: list[Row] = list(self.entries)
        for path in places.archive_files(self.project):
            candidates += _rows_that_may_have_id(files.read_bytes(path), wanted)
        found = [row for row in candidates if row["id"].lower() == wanted and ts in ("", row["ts"])]
        return self._marked_entries(_distinct(found))


def _completed(rows: Iterable[object]) -> list[Row]:
    return [entries.complete(row) for row in rows if isinstance(row, dict) and row]


def _distinct(rows: list[Row]) -> list[Row]:
    return list({entries.identity(row): row for row in rows}.values())


def _personal_rows(project: Project) -> list[Row]:
    notes, snapshots = places.recall_files(project)
    return _completed(jsonl.read(notes) + jsonl.read(snapshots))


def _waiting_rows(project: Project) -> list[Row]:
    """Return what sandboxed commands saved, and no hook has taken in yet."""
    rows = []
    for _, parcel in inbox.pending(project, ".entries"):
        rows += _completed(parcel.get("rows", ()))
    return rows


def _rows_that_may_have_id(content: bytes, lowered_id: str) -> list[Row]:
    """Parse only the lines that hold the id, and those with none, whose id is derived."""
    needle = lowered_id.encode(errors="replace")
    every_line_has_an_id = content.count(b'"id"') >= content.count(b"\n")
    if every_line_has_an_id and needle not in content.lower():
        return []
    lines = [line for line in content.split(b"\n") if needle in line.lower() or b'"id"' not in line]
    return _completed(map(jsonl.parse, lines))
