"""Each pattern's id and where it stands, and the pattern files themselves."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from harness.base import HarnessError, Json, UsageError, clock, files, ids, jsonl
from harness.base.locks import locked
from harness.learn.shapes import LedgerEntry, Pattern, Status
from harness.project import PACKAGE, Project
from harness.store import record as records

_FILE = "ledger.json"
_STRONG_SHARE = 0.75
_MANY_PENDING = 3


class Ledger:
    """The patterns by their ids. Change it inside `editing`, which saves it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        records.of(project)  # its migration brings an earlier release's two ledgers together
        stored = jsonl.parse(files.read_text(self.path(_FILE)) or "{}")
        if stored is None:
            raise HarnessError(f"{self.path(_FILE)} is corrupt. Restore it, or delete it to start afresh.")
        in_order = sorted(stored, key=lambda key: (len(key), key))
        self.entries: dict[str, LedgerEntry] = {key: stored[key] for key in in_order}

    def save(self) -> None:
        files.write_json(self.path(_FILE), self.entries)

    def path(self, name: str) -> str:
        return self.project.personal(f"learning/{name}")

    def entry(self, pattern_id: str) -> LedgerEntry:
        """Return the entry, or raise an error that says what is wrong with the id."""
        if not re.fullmatch(r"P-\d{3,}", pattern_id):
            raise UsageError(f"{pattern_id!r} is not a pattern id. One looks like P-001.")
        if pattern_id not in self.entries:
            raise HarnessError(f"There is no pattern {pattern_id}. `harness learn` lists them.")
        return self.entries[pattern_id]

    def meant_id(self, typed: str) -> str:
        """Return the id for its number, as in `1` or `p-1`, or for a unique start or end of it."""
        number = re.fullmatch(r"(?:p-?)?([0-9]{1,9})", ids.bare(typed), re.I)
        by_number = f"P-{int(number[1]):03d}" if number else typed
        if by_number in self.entries:
            return by_number
        return ids.resolved(typed, self.entries, "patterns") or by_number

    def with_status(self, *statuses: Status) -> dict[str, LedgerEntry]:
        return {key: entry for key, entry in self.entries.items() if entry["status"] in statuses}

    def id_of(self, candidate_id: str) -> str | None:
        return next((key for key, entry in self.entries.items() if entry["candidate"] == candidate_id), None)

    def pending(self, session_id: str) -> list[str]:
        """Return the ids that wait for a review, without those that have expired or are hidden in this session."""
        waiting = self.with_status("pending")
        return [key for key in waiting if not self.is_expired(key) and not self.is_hidden(key, session_id)]

    def is_review_due(self, pending: list[str]) -> bool:
        """Return whether many of these patterns wait, or one with strong evidence."""
        measures = [self.entries[key]["fitness"] for key in pending if "fitness" in self.entries[key]]
        is_any_strong = any(each["ready"] and (each["layer2"] or 0) >= _STRONG_SHARE for each in measures)
        return is_any_strong or len(pending) >= _MANY_PENDING

    def is_expired(self, pattern_id: str) -> bool:
        entry = self.entries[pattern_id]
        return "fitness" in entry and entry["fitness"]["expired"]

    def is_hidden(self, pattern_id: str, session_id: str) -> bool:
        entry = self.entries[pattern_id]
        return entry["status"] == "pending" and entry.get("hidden_in") == session_id

    def pattern(self, pattern_id: str) -> Pattern:
        """Return what the pattern's file holds, or raise an error if it has none or an invalid one."""
        status = self.entry(pattern_id)["status"]
        if status == "deferred":
            way_out = "Run `harness learn --budget N`, with more room."
            raise HarnessError(f"{pattern_id} is deferred and has no briefing yet. {way_out}")
        path = self.path(f"{'archive' if status == 'archived' else 'patterns'}/{pattern_id}.json")
        return _validated(files.read_json(path), path)

    def write_pattern(self, pattern: Pattern) -> None:
        """Write the pattern's file, and remove its archived one."""
        path = self.path(f"patterns/{pattern['id']}.json")
        text = json.dumps(_validated(pattern, path), indent=2, ensure_ascii=False)
        files.replace(path, f"{text}\n".encode())
        files.remove(self.path(f"archive/{pattern['id']}.json"))

    def archive(self, pattern_id: str) -> None:
        source = self.path(f"patterns/{pattern_id}.json")
        target = self.path(f"archive/{pattern_id}.json")
        files.prepare(target)
        if os.path.exists(source):
            os.replace(source, target)
        files.remove(self.path(f"queue/{pattern_id}.md"))
        self.entries[pattern_id].update({"status": "archived", "closed_at": clock.now()})


@contextmanager
def editing(project: Project) -> Iterator[Ledger]:
    """Lock the ledger and save it afterwards, also after an error, since a commit may already have been made."""
    with locked(project.personal("learning/.ledger.lock")):
        ledger = Ledger(project)
        try:
            yield ledger
        finally:
            ledger.save()


def _validated(pattern: Pattern | Json, path: str) -> Pattern:
    from jsonschema import Draft202012Validator

    schema = files.read_json(f"{PACKAGE}/templates/schemas/pattern.json")
    if error := next(Draft202012Validator(schema).iter_errors(pattern), None):
        raise HarnessError(f"{path} is not a valid pattern: {error.json_path}: {error.message}.")
    return cast(Pattern, pattern)
