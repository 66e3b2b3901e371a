"""Reading memory."""

import re

from harness.base import HarnessError, clock, files, ids, jsonl
from harness.memory import copies, entries, legacy, places, shared
from harness.memory.shapes import Entry, Retirement, Row
from harness.project import Project, inbox, say

_ID = re.compile(rb'"id": ?"([^"]+)"')


class Memory:
    """Recall and shared memory, read once. Repeats are dropped and retired entries are marked."""

    def __init__(self, project: Project, days: float) -> None:
        self.project = project
        self._cutoff = clock.ago(days * clock.DAY)
        in_file = shared.read(project)
        personal = entries.completed(row for path in places.recall_files(project) for row in jsonl.read(path))
        # What sandboxed commands saved, and no hook has taken in yet.
        waiting = [row for _, pending in inbox.pending(project, ".entries") for row in pending.get("rows", ())]
        own = shared.latest_versions(entries.completed(legacy.notes(project)) + personal + entries.completed(waiting))
        # Of two copies of an entry, the later one in this order counts.
        rows = _distinct(copies.reconciled(project, own, in_file))
        of_the_user = [] if project.is_users_store else jsonl.read(places.global_file())
        everywhere = shared.latest_versions(entries.completed(row | {"global": True} for row in of_the_user))
        self._global_ids = {row["id"] for row in everywhere}
        if everywhere:
            rows = [row for row in rows if not self._bears_on_a_global_note(row)] + everywhere
        self._own = own + everywhere
        self._shared_ids = {row["id"] for row in in_file}
        self._tracked = {row["id"]: row for row in rows if "personal" in row or "revised" in row}
        self._retirements: dict[str, Retirement] = {}
        self._retired_elsewhere: dict[str, str] = {}
        for row in rows:
            if row["kind"] == entries.RETIREMENT:
                self._take_retirement(row)
        self.entries: list[Entry] = [row for row in rows if row["kind"] != entries.RETIREMENT]
        if self._retirements or self._retired_elsewhere:
            self.entries = [self._with_retirement(entry) for entry in self.entries]
        self.archive_is_due = any(self.is_due(row) for row in personal if row["ts"] < self._cutoff)

    def _bears_on_a_global_note(self, row: Row) -> bool:
        """No line of a project's can replace or retire one."""
        retired = jsonl.text_at(row, "retires").partition("@")[0]
        return row["id"] in self._global_ids or retired in self._global_ids

    def is_global(self, entry: Row) -> bool:
        """Return whether the entry came from the notes that hold in all of this person's projects."""
        return entry["id"] in self._global_ids

    def _take_retirement(self, retirement: Retirement) -> None:
        """Let it count, unless it stands or falls with a branch that is not merged, or with a lapsed successor."""
        target = str(retirement["retires"])
        if "on_branch" in retirement and target.partition("@")[0] in self._shared_ids:
            self._retired_elsewhere[target] = retirement["on_branch"]
        elif retirement["id"] in self._shared_ids or "lapsed" not in self._tracked.get(str(retirement["by"]), ()):
            self._retirements[target] = retirement

    def marked(self, entry: Entry) -> Entry:
        """Return the entry as it is to be shown: in its present version, and saying if it is retired or stale."""
        entry = self._with_retirement(self._present_version(entry))
        is_of_this_checkout = "on_branch" not in entry and not self.is_global(entry)
        if is_of_this_checkout and entries.files_are_gone(self.project.root, entries.listed(entry, "files")):
            return entry | {"stale": True}
        return entry

    def _present_version(self, entry: Entry) -> Entry:
        """An archived line may have been revised since, or be the copy of a shared line that is gone."""
        present = self._tracked.get(entry["id"])
        if present is None:
            return copies.as_lapsed(entry) if entries.is_for_the_team(entry) and not self.is_shared(entry) else entry
        if present["kind"] != entries.RETIREMENT and present["ts"] == entry["ts"] and "revised" in present:
            return present
        return entry

    def _with_retirement(self, entry: Entry) -> Entry:
        if retirement := self._retirement(entry):
            return entry | {"retired": retirement["ts"] or True, "superseded_by": retirement["by"]}
        if entry["id"] in self._retired_elsewhere:
            return entry | {"retired_on_branch": self._retired_elsewhere[entry["id"]]}
        return entry

    def _retirement(self, entry: Row) -> Retirement | None:
        return self._retirements.get(entry["id"]) or self._retirements.get(entries.exact_reference(entry))

    def is_shared(self, entry: Row) -> bool:
        return entry["id"] in self._shared_ids

    def is_team_wide(self, entry: Entry) -> bool:
        """It may have been shared on another branch, while this one has only the personal copy."""
        return self.is_shared(entry) or entries.is_for_the_team(entry)

    def is_own(self, entry: Entry) -> bool:
        """Return whether the personal files have the entry, or a copy of it."""
        return any(row["id"] == entry["id"] for row in self._own)

    def is_due(self, entry: Row) -> bool:
        """Return whether the entry belongs in the archive. What git can still bring back into force does not."""
        if "revised" in entry or not self._has_aged(entry):  # a revision outranks the versions in the archive
            return False
        retirement = self._retirement(entry)
        if retirement is None or self.is_shared(entry):
            return True
        successor = self._tracked.get(str(retirement["by"]))
        has_shared_successor = successor is not None and entries.is_for_the_team(successor)
        return not entries.is_for_the_team(entry) and not has_shared_successor

    def _has_aged(self, entry: Row) -> bool:
        """A retirement never does, since it marks entries of every tier. Nor does a decision while it is in force."""
        if not entry["ts"] or shared.last_change(entry) >= self._cutoff or entry["kind"] == entries.RETIREMENT:
            return False
        return entry["kind"] != "decision" or self._retirement(entry) is not None

    @property
    def recent(self) -> list[Entry]:
        """The entries without lapsed copies, and without those that have aged, whether or not they were moved."""
        # Comparing the time first spares most entries a call, which SessionStart would feel.
        young = [entry for entry in self.entries if entry["ts"] >= self._cutoff or self._outlives_its_age(entry)]
        return [entry for entry in young if "lapsed" not in entry]

    def _outlives_its_age(self, entry: Entry) -> bool:
        return not self._has_aged(entry) or self.is_shared(entry) or "on_branch" in entry or self.is_global(entry)

    @property
    def live(self) -> list[Entry]:
        """The recent entries that are not retired."""
        return [entry for entry in self.recent if "retired" not in entry]

    def with_archive(self) -> list[Entry]:
        """Return the entries of every tier. Those from the archive have not been `marked`."""
        rows = [row for path in places.archive_files(self.project) for row in entries.completed(jsonl.read(path))]
        archived = [row for row in rows if row["id"] not in self._tracked]
        return [row for row in _distinct([*archived, *self.entries]) if row["kind"] != entries.RETIREMENT]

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
            archived = _rows_that_may_have_id(files.read_bytes(path), wanted)
            candidates += [row for row in archived if row["id"] not in self._tracked]
        found = [row for row in candidates if row["id"].lower() == wanted and ts in ("", row["ts"])]
        return [self.marked(row) for row in _distinct(found) if row["kind"] != entries.RETIREMENT]

    def fitting_ids(self, reference: str) -> list[str]:
        """Return the ids, of any tier, whose start or end the reference may be."""
        piece = ids.bare(reference).lower().encode(errors="replace")
        known = [entry["id"] for entry in self.entries]
        for path in places.archive_files(self.project):
            content = files.read_bytes(path)
            if piece in content.lower():
                known += [found.decode(errors="replace") for found in _ID.findall(content) if piece in found.lower()]
        return ids.fitting(reference, known)

    def the_one_named(self, reference: str) -> Entry:
        """Return the entry that an id, or its start or end, names, to change it. Raise unless there is just one."""
        found = self.find(reference)
        if not found and (meant := ids.resolved(reference, self.fitting_ids(reference), "entries")):
            found = self.find(meant)
        if not found:
            raise HarnessError(f"No entry has the id {reference}. Look for it with `harness recall --deep WORDS`.")
        if self.is_global(found[0]):
            raise HarnessError(say("global.note", id=found[0]["id"]))
        if len(found) > 1 and "@" not in reference:
            choices = ", ".join(map(entries.exact_reference, found))
            raise HarnessError(f"{len(found)} entries have this id. Name one of {choices}.")
        return found[0]


def _distinct(rows: list[Row]) -> list[Row]:
    return list({entries.identity(row): row for row in rows}.values())


def _rows_that_may_have_id(content: bytes, lowered_id: str) -> list[Row]:
    """Parse only the lines that hold the id, and those with none, whose id is derived."""
    needle = lowered_id.encode(errors="replace")
    every_line_has_an_id = content.count(b'"id"') >= content.count(b"\n")
    if every_line_has_an_id and needle not in content.lower():
        return []
    lines = [line for line in content.split(b"\n") if needle in line.lower() or b'"id"' not in line]
    return entries.completed(map(jsonl.parse, lines))
