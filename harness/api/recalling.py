"""Reading memory, within a session's caps. Without a session, the reader is a person and nothing is capped."""

from collections.abc import Sequence
from typing import Literal

from harness.api import arguments, signals
from harness.api.errors import CapReachedError, EmptySearchError, UnknownEntryError
from harness.api.projects import read_memory, reopened
from harness.api.shapes import Fetched, Listing, Outline
from harness.base import jsonl
from harness.memory import bodies, entries, places
from harness.memory.manifest import Manifest
from harness.memory.search import search as search_memory
from harness.memory.shapes import Entry
from harness.memory.store import Memory
from harness.project.paths import Project
from harness.session import allowance
from harness.session.folder import Session
from harness.session.shapes import RecallKind

DEFAULT_LIMIT = 10
_MOST_FOR_A_SESSION = 25
_WAY_OUT = "Work with what you have, or ask the user to type the recall skill."


def recall(
    project: Project, session: Session | None, query: str = "", *, deep: bool = False, limit: int = DEFAULT_LIMIT
) -> Listing | Fetched:
    """Do what `harness recall` does: `manifest` for an empty query, `fetch` for ids, and `search` for anything else."""
    arguments.check_at_least("limit", limit, 1)
    words = query.split()
    if not words and not deep:
        return manifest(project, session)
    memory = read_memory(project)
    ids = [word.strip("[],") for word in words]
    if ids and all(map(memory.is_id, ids)):
        return _fetch(memory, session, ids)
    return _search(memory, session, query, deep=deep, limit=limit)


def manifest(project: Project, session: Session | None) -> Listing:
    """List the entries that a new session would be shown. This is never capped."""
    return _listing("manifest", project, session, Manifest(read_memory(project)).entries)


def search(
    project: Project, session: Session | None, query: str, *, deep: bool = False, limit: int = DEFAULT_LIMIT
) -> Listing:
    """List the best matches, at most 25 for a session. `deep` searches the archive too.

    Between two compactions a session has one deep search that finds something; a second raises `CapReachedError`.
    """
    arguments.check_at_least("limit", limit, 1)
    return _search(read_memory(project), session, query, deep=deep, limit=limit)


def fetch(project: Project, session: Session | None, ids: Sequence[str]) -> Fetched:
    """Return entries in full, from any tier. Raises `UnknownEntryError` at the first id that no entry has.

    Between two compactions a session may fetch three entries; a fourth raises `CapReachedError`. A repeat, a hinted
    entry and whatever the user asked for are free.
    """
    return _fetch(read_memory(project), session, arguments.text_list("ids", ids))


def browse(project: Project, query: str = "", *, limit: int = DEFAULT_LIMIT) -> list[Entry]:
    """Return the entry with that id, or else the best matches in any tier; for an empty query, the newest entries.

    This is for showing memory to a person: it has no cap and records nothing.
    """
    arguments.check_at_least("limit", limit, 1)
    memory = read_memory(project)
    query = query.strip()
    if not query:
        return sorted(memory.recent, key=lambda entry: entry["ts"], reverse=True)[:limit]
    return memory.find(query) or search_memory(memory, query, deep=True, limit=limit)


def _search(memory: Memory, session: Session | None, query: str, *, deep: bool, limit: int) -> Listing:
    project = memory.project
    query = query.strip()
    if not query:
        asker = "--deep" if deep else "A search"
        raise EmptySearchError(f"{asker} needs words to search for.", _fetched(project, []))
    if session:
        limit = min(limit, _MOST_FOR_A_SESSION)
    found = search_memory(memory, query, deep=deep, limit=limit)
    in_any_order = " ".join(sorted(query.lower().split()))
    if deep and found and not _take_allowance(project, session, "search", in_any_order):
        raise CapReachedError(f"Refused: this session has used its 1 deep search. {_WAY_OUT}", _fetched(project, []))
    return _listing("search", project, session, found)


def _fetch(memory: Memory, session: Session | None, ids: list[str]) -> Fetched:
    project = memory.project
    taken: list[Entry] = []
    for entry_id in ids:
        found = memory.find(entry_id)
        if not found:
            message = f"No entry has the id {entry_id}. Look for it with `harness recall WORDS`."
            raise UnknownEntryError(message, _fetched(project, taken))
        if not _take_allowance(project, session, "body", found[0]["id"]):
            message = f"Refused {entry_id}: this session has used its 3 fetches. {_WAY_OUT}"
            raise CapReachedError(message, _fetched(project, taken))
        taken += found
        signals.record_fetch(project, session, found[0])
    return _fetched(project, taken)


def _take_allowance(project: Project, session: Session | None, kind: RecallKind, key: str) -> bool:
    """Count one use against the session's cap. Return False if none is left."""
    return session is None or allowance.take(reopened(project, session), kind, key)


def _fetched(project: Project, found: list[Entry]) -> Fetched:
    text = "\n\n".join(map(bodies.body, found))
    return {"kind": "fetch", "entries": found, "text": text, "warnings": _damage_warnings(project)}


def _listing(
    kind: Literal["manifest", "search"], project: Project, session: Session | None, found: list[Entry]
) -> Listing:
    return {
        "kind": kind,
        "entries": [_outline(entry) for entry in found] if session else found,
        "text": "\n".join(map(entries.line, found)),
        "warnings": _damage_warnings(project),
    }


def _outline(entry: Entry) -> Outline:
    return {
        "id": entry["id"],
        "ts": entry["ts"],
        "kind": entry["kind"],
        "feature": entry.get("feature"),
        "retired": entry.get("retired"),
        "superseded_by": entry.get("superseded_by"),
        "focus": entries.quoted(entries.headline(entry), 80)[1:-1],
    }


def _damage_warnings(project: Project) -> list[str]:
    """Name the first line that cannot be read in each file of recall."""
    warnings = []
    for path in (places.shared_file(project), *places.recall_files(project)):
        damaged = [number for number, row in jsonl.numbered(path) if row is None]
        if damaged:
            warnings.append(f"{project.relative(path)}:{damaged[0]}: skipped, as it is not one JSON object.")
    return warnings
