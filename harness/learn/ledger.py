"""Each pattern's id and where it stands, and the pattern files themselves."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from harness.base import files, jsonl
from harness.base.errors import HarnessError, UsageError
from harness.base.locks import locked
from harness.base.shapes import Json
from harness.project import git
from harness.project.paths import PACKAGE, Project


class Ledger:
    """An entry's `status` is deferred, pending, applied, unlearned or archived."""

    def __init__(self, project: Project) -> None:
        self.project = project
        text = files.read_text(self.path("ledger.json"))
        entries = jsonl.parse(text or "{}")
        if entries is None:
            raise HarnessError(f"{self.path('ledger.json')} is corrupt. Restore it, or delete it to start afresh.")
        self.entries: dict[str, Json] = entries

    def path(self, name: str) -> str:
        return self.project.personal(f"learning/{name}")

    def entry(self, pattern_id: str) -> Json:
        if not re.fullmatch(r"P-\d{3,}", pattern_id):
            raise UsageError(f"{pattern_id!r} is not a pattern id. One looks like P-001.")
        if pattern_id not in self.entries:
            raise HarnessError(f"There is no pattern {pattern_id}. `harness learn review` lists them.")
        return self.entries[pattern_id]

    def id_of(self, candidate_id: str) -> str | None:
        return next((key for key, entry in self.entries.items() if entry["candidate"] == candidate_id), None)

    def next_id(self) -> str:
        """After every id that this clone or, by git's history, a teammate has used."""
        history = git.attempt(self.project.root, "log", "--all", "--grep=^learn: apply P-", "--format=%s").stdout
        names = [name for folder in ("patterns", "archive", "unlearned") for name in files.names(self.path(folder))]
        used = re.findall(r"P-(\d+)", " ".join([*self.entries, *names, history]))
        return f"P-{max(map(int, used), default=0) + 1:03d}"

    def pending(self, session_id: str = "") -> list[str]:
        """Without those that have expired, or are hidden in this session."""
        waiting = (key for key, entry in self.entries.items() if entry["status"] == "pending")
        return [key for key in waiting if not self.is_expired(key) and self.entries[key].get("hidden_in") != session_id]

    def is_expired(self, pattern_id: str) -> bool:
        return bool(self.entries[pattern_id].get("fitness", {}).get("expired"))

    def pattern(self, pattern_id: str) -> Json:
        status = self.entry(pattern_id)["status"]
        if status == "deferred":
            raise HarnessError(
                f"{pattern_id} is deferred and has no briefing yet. Run `harness learn --budget N`, with more room."
            )
        path = self.path(f"{'archive' if status == 'archived' else 'patterns'}/{pattern_id}.json")
        return _validated(files.read_json(path), path)

    def write_pattern(self, pattern: Json) -> None:
        path = self.path(f"patterns/{pattern['id']}.json")
        files.replace(path, (json.dumps(_validated(pattern, path), indent=2, ensure_ascii=False) + "\n").encode())
        files.remove(self.path(f"archive/{pattern['id']}.json"))

    def archive(self, pattern_id: str, now: str) -> None:
        source, target = self.path(f"patterns/{pattern_id}.json"), self.path(f"archive/{pattern_id}.json")
        files.prepare(target)
        if os.path.exists(source):
            os.replace(source, target)
        files.remove(self.path(f"queue/{pattern_id}.md"))
        self.entries[pattern_id].update(status="archived", closed_at=now)


@contextmanager
def editing(project: Project) -> Iterator[Ledger]:
    """Saved also after an error, since a commit may already have been made."""
    with locked(project.personal("learning/.ledger.lock")):
        ledger = Ledger(project)
        try:
            yield ledger
        finally:
            files.write_json(ledger.path("ledger.json"), ledger.entries)


def _validated(pattern: Json, path: str) -> Json:
    from jsonschema import Draft202012Validator

    schema = files.read_json(f"{PACKAGE}/templates/schemas/pattern.json")
    if error := next(Draft202012Validator(schema).iter_errors(pattern), None):
        raise HarnessError(f"{path} is not a valid pattern: {error.json_path}: {error.message}.")
    return pattern
