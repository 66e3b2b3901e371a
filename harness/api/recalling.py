"""Reading memory, within a session's caps. Without a session, the reader is a person and nothing is capped."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NotRequired, TypedDict

from harness.api import checks, searching
from harness.api.checks import EmptySearchError, Fetched, PassageEntry, Recalled, UnknownEntryError
from harness.api.projects import read_memory
from harness.api.searching import DEFAULT_LIMIT
from harness.base import HarnessError, ids, jsonl
from harness.history import excerpts, reading
from harness.history import search as history
from harness.history.reading import Stretch
from harness.history.terms import Question
from harness.memory import entries, places
from harness.memory.manifest import Manifest
from harness.memory.reader import Memory
from harness.memory.search import search as search_memory
from harness.memory.shapes import Entry
from harness.project import Project, say, slots
from harness.session import Session, lookup
from harness.session.scratchpad import PLAN_ID

_FEW = 2
_MONTH = re.compile(r"dec-(\d{1,2}(-\d{2,4})?|\d{4}(-\d{1,2})?)", re.IGNORECASE)  # Dec-2025 is no decision
_PASSAGE = re.compile(r"his-\d[\da-f-]*", re.IGNORECASE)
_PLAN = re.compile(rf"{PLAN_ID}([\w.-]{{1,8}})")
_END = re.compile(r"(\d*-)?[\da-f]{4,8}", re.IGNORECASE)
_TOO_LONG_FOR_CHANCE = 6


class Outline(TypedDict):
    """No more of an entry than its line in a listing holds."""

    id: str
    ts: str
    kind: str
    feature: str | None
    retired: str | bool | None
    superseded_by: str | None
    focus: str
    session: NotRequired[str]  # this and the next are a passage's
    text: NotRequired[str]


class Listing(TypedDict):
    kind: Literal["manifest", "search"]
    entries: list[Recalled] | list[Outline]  # outlines for a session, or a listing would be a way round the caps
    text: str  # one manifest line an entry, and passages quoted
    warnings: list[str]


def recall(
    project: Project, session: Session | None, query: str = "", *, deep: bool = False, limit: int = DEFAULT_LIMIT
) -> Listing | Fetched:
    """Do what `harness recall` does: `manifest` for an empty query, `fetch` for ids, and `search` for anything else."""
    checks.check_at_least("limit", limit, 1)
    words = query.split()
    if not words and not deep:
        return manifest(project, session)
    memory = read_memory(project)
    if words and all(_is_meant_as_id(memory, word, deep=deep) for word in words):
        return _fetch(memory, session, words)
    return _search(memory, session, query, deep=deep, limit=limit)


def manifest(project: Project, session: Session | None) -> Listing:
    """List the entries that a new session would be shown. This is never capped."""
    found = Manifest(read_memory(project)).entries
    return _listing(project, session, found, searching.text_of(found, [])) | {"kind": "manifest"}


def search(
    project: Project, session: Session | None, query: str, *, deep: bool = False, limit: int = DEFAULT_LIMIT
) -> Listing:
    """List the best matches, at most 25 for a session. `deep` searches the archive and history too.

    Between two compactions a session has one deep search that finds something, unless the slot `recall_caps` gives it
    more; a further one raises `CapReachedError`. Its passages are cut to about 1,500 tokens in all.
    """
    checks.check_at_least("limit", limit, 1)
    return _search(read_memory(project), session, query, deep=deep, limit=limit)


def fetch(project: Project, session: Session | None, ids: Sequence[str]) -> Fetched:
    """Return entries of any tier, or passages, in full. Raises `UnknownEntryError` at the first id that none has.

    Between two compactions a session may fetch three, by default; a fourth raises `CapReachedError`. A repeat, a hinted
    entry and whatever the user asked for are free.
    """
    return _fetch(read_memory(project), session, checks.text_list("ids", ids))


def browse(project: Project, query: str = "", *, limit: int = DEFAULT_LIMIT) -> list[Entry]:
    """Return the entry with that id, or else the best matches in any tier; for an empty query, the newest entries.

    This is for showing memory to a person: it has no cap and records nothing.
    """
    checks.check_at_least("limit", limit, 1)
    memory = read_memory(project)
    query = query.strip()
    if not query:
        newest = sorted(memory.recent, key=lambda entry: entry["ts"], reverse=True)[:limit]
        return [memory.marked(entry) for entry in newest]
    return memory.find(query) or search_memory(memory, query, deep=True, limit=limit)


def _search(memory: Memory, session: Session | None, query: str, *, deep: bool, limit: int) -> Listing:
    project = memory.project
    query = query.strip()
    if not query:
        asker = "--deep" if deep else "A search"
        raise EmptySearchError(f"{asker} needs words to search for.", _fetched(project, []))
    if session:
        limit = min(limit, searching.MOST_FOR_A_SESSION)
    if not deep:
        found = search_memory(memory, query, deep=False, limit=limit)
        return _listing(project, session, found, searching.text_of(found, []))
    query, notes, remarks = searching.respelt(memory, query, searching.own_scope(session), limit)
    listing = _with_history(project, session, query, notes, limit)
    listing["warnings"] += remarks
    if listing["entries"]:
        checks.take_search(project, session, query, per="compaction")
    return listing


def _with_history(project: Project, session: Session | None, query: str, notes: list[Entry], limit: int) -> Listing:
    """List the notes that are about the question, then passages, then the notes that share only a word or two."""
    question = Question(query)
    close = [note for note in notes if searching.is_close(note, question)]
    loose = [note for note in notes if note not in close]
    written = [note for note in loose if not entries.is_automatic(note)]
    scope = searching.own_scope(session)
    found = searching.findings(project, session, question, scope, close + written[:_FEW], limit)
    is_loosened = not found["hits"] and question.phrases and question.unquoted
    if is_loosened:
        loosely = Question(query, with_phrases=False)
        found = searching.findings(project, session, loosely, scope, close + written[:_FEW], limit)
    if not found["hits"]:
        return _listing(project, session, notes[:limit], searching.text_of(notes[:limit], []))
    first = [note for note in found["notes"] if note in close]
    last = [note for note in found["notes"] if note not in close]
    if not session:
        last += [note for note in loose if note not in last]
        del last[limit - len(first) - len(found["hits"]) :]
    listed = [*first, *(_as_entry(hit, hit["title"]) for hit in found["hits"]), *last]
    text = "\n".join([searching.text_of(first, found["hits"]), *map(entries.line, last)])
    listing = _listing(project, session, listed, text)
    if is_loosened:
        listing["warnings"].append(say("history.no-phrase"))
    return listing


def _fetch(memory: Memory, session: Session | None, ids: list[str]) -> Fetched:
    project = memory.project
    taken: list[Recalled] = []
    for entry_id in ids:
        found = _find(memory, entry_id)
        if not found:
            message = f"No entry has the id {entry_id}. Look for it with `harness recall WORDS`."
            raise UnknownEntryError(message, _fetched(project, taken))
        checks.take_fetch(project, session, found[0]["id"], _fetched(project, taken), per="compaction")
        taken += found
        if found[0]["kind"] != "passage" and slots.wants(slots.current(project), "learn"):
            from harness.learn.signals import Signals, memory_ref

            with suppress(OSError, HarnessError):  # a signal that cannot be saved never fails the call
                Signals(project).add([memory_ref(project, session.id if session else None, found[0])])
    return _fetched(project, taken)


def _as_entry(passage: Stretch, title: str) -> PassageEntry:
    return {
        "id": passage["id"],
        "ts": passage["ts"],
        "kind": "passage",
        "session": passage["session"],
        "host": passage["host"],
        "turn": passage["turn"],
        "text": passage["text"],
        "summary": title,
        "details": "",
        "feature": None,
        "files": [],
        "tags": [],
        "source": "history",
    }


def _fetched(project: Project, found: list[Recalled]) -> Fetched:
    text = "\n\n".join(map(_body, found))
    return {"kind": "fetch", "entries": list(found), "text": text, "warnings": _damage_warnings(project)}


def _body(entry: Recalled) -> str:
    if entry["kind"] == "passage":
        return f"{say('history.notice')}\n{excerpts.quoted_block(entry, entry['summary'])}"
    return entries.body(entry)


def _listing(project: Project, session: Session | None, found: Sequence[Recalled], text: str) -> Listing:
    shown: list[Recalled] | list[Outline] = [outline(entry) for entry in found] if session else list(found)
    return {"kind": "search", "entries": shown, "text": text, "warnings": _damage_warnings(project)}


def outline(entry: Recalled) -> Outline:
    """Return what a listing shows an agent of an entry."""
    shown: Outline = {
        "id": entry["id"],
        "ts": entry["ts"],
        "kind": entry["kind"],
        "feature": entry.get("feature"),
        "retired": None,
        "superseded_by": None,
        "focus": entries.quoted(entries.headline(entry), 80)[1:-1],
    }
    if entry["kind"] == "passage":
        return {**shown, "session": entry["session"], "text": entry["text"]}
    return {**shown, "retired": entry.get("retired"), "superseded_by": entry.get("superseded_by")}


def _damage_warnings(project: Project) -> list[str]:
    """Name the first line that cannot be read in each file of recall."""
    warnings = []
    for path in (places.shared_file(project), *places.recall_files(project)):
        if damaged := [number for number, row in jsonl.numbered(path) if row is None]:
            warnings.append(f"{project.relative(path)}:{damaged[0]}: skipped, as it is not one JSON object.")
    return warnings


# Telling ids from words, and finding the notes or the passage that an id means.


def _is_meant_as_id(memory: Memory, word: str, *, deep: bool) -> bool:
    """Return whether to fetch the word, and not search for it. The end of an id may also be a word or a number."""
    word = ids.bare(word)
    if _MONTH.fullmatch(word):
        return bool(memory.find(word))
    if _PASSAGE.fullmatch(word) or _PLAN.fullmatch(word) or memory.is_id(word):
        return True
    if deep or not _END.fullmatch(word):
        return False
    if len(word) < _TOO_LONG_FOR_CHANCE and search_memory(memory, word, deep=False, limit=1):
        return False
    return bool(memory.fitting_ids(word) or history.fitting(memory.project, word))


def _find(memory: Memory, reference: str) -> Sequence[Recalled]:
    """Return a passage, or the entries with that id, which may be none. Raise if the id is not unique."""
    reference = ids.bare(reference)
    is_a_passage = _PASSAGE.fullmatch(reference)
    if plan := _PLAN.fullmatch(reference):
        passage = _last_plan(memory.project, plan[1])
    elif not is_a_passage and (exact := memory.find(reference)):
        return exact
    else:
        passages = {passage["id"]: passage for passage in history.fitting(memory.project, reference)}
        notes = [] if is_a_passage else memory.fitting_ids(reference)
        meant = ids.resolved(reference, [*notes, *passages], "entries") or ""
        passage = passages.get(meant)
        if meant and not passage:
            return memory.find(meant)
    return [_as_entry(passage, searching.title_of(memory.project, passage["session"]))] if passage else []


def _last_plan(project: Project, end_of_id: str) -> Stretch | None:
    """Return the whole of the last plan in the session whose id ends so."""
    plan_id = PLAN_ID + end_of_id
    for each in lookup.listed_ids(project):
        parts = reading.read(project, each) if each.endswith(end_of_id) else []
        if plans := [part for part in parts if part["kind"] == "plan" and not part["rewound"]]:
            plan = plans[-1]
            host = Session(project, each).host
            return Stretch(id=plan_id, session=each, host=host, turn=plan["turn"], ts=plan["ts"], text=plan["text"])
    return None
