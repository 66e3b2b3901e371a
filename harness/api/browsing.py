"""Looking through memory and history as a person does. Nothing here is capped or recorded."""

from collections import Counter
from itertools import islice

from harness.api import checks, searching
from harness.api.projects import read_memory
from harness.api.shapes import Filed, Inventory, Named, Said, SessionPad, Tier, Turn
from harness.base import HarnessError, ids
from harness.history import excerpts, reading
from harness.history import search as history
from harness.history.reading import Part
from harness.history.terms import Question, pattern_of
from harness.memory import entries, reader
from harness.memory.reader import Memory
from harness.memory.search import search as search_memory
from harness.memory.shapes import Entry
from harness.project import Project, slots
from harness.session import Session, listing, lookup
from harness.session.lookup import Filter

TIERS: tuple[Tier, ...] = ("recall", "archive")
STANDING = "standing"
_KINDS = (STANDING, *entries.NOTE_KINDS, entries.SNAPSHOT)
_MOST_NAMED = 20  # of each sort


def identify(project: Project, reference: str) -> list[Named]:
    """Return the first few sessions, entries and passages whose id is, starts with or ends with `reference`."""
    reference = ids.bare(reference)
    if not reference:
        return []
    found: list[Named] = []
    for session_id in ids.fitting(reference, lookup.listed_ids(project))[:_MOST_NAMED]:
        shown = listing.row(project, slots.current(project), session_id)["overview"]
        found.append(
            Named(kind="session", id=session_id, ts=shown["updated"], title=shown["title"], session=session_id, turn=0)
        )
    for entry in _with_id(read_memory(project), reference):
        title = entries.headline(entry)
        session_id = entries.session_of(entry)
        found.append(Named(kind="entry", id=entry["id"], ts=entry["ts"], title=title, session=session_id, turn=0))
    for hit in history.fitting(project, reference):
        title = searching.title_of(project, hit["session"])
        found.append(
            Named(kind="passage", id=hit["id"], ts=hit["ts"], title=title, session=hit["session"], turn=hit["turn"])
        )
    return [named for named in found if named["id"].lower() == reference.lower()] or found


def inventory(
    project: Project,
    query: str = "",
    *,
    tier: str = "",
    kind: str = "",
    session: str = "",
    skip: int = 0,
    limit: int | None = None,
) -> Inventory:
    """List and count the entries of recall and the archive: standing instructions first, then the newest.

    `query` is an id or words, which put the best match first. The kind "standing" means the standing instructions in
    force. `session` is the whole id of the session that wrote them.
    """
    checks.check_at_least("skip", skip, 0)
    checks.check_at_least("limit", limit, 1)
    memory = read_memory(project)
    everything = memory.with_archive()
    kinds = dict.fromkeys([*_KINDS, *(entry["kind"] for entry in everything)])
    if tier:
        checks.check_choice("tier", tier, TIERS)
    if kind:
        checks.check_choice("kind", kind, kinds)

    recent = set(map(entries.identity, memory.recent))
    matching = _matching(memory, everything, query.strip())
    found = [_filed(memory, entry, is_recent=entries.identity(entry) in recent) for entry in matching]
    found = [filed for filed in found if session in ("", entries.session_of(filed["entry"]))]
    if not query.strip():
        found.sort(key=lambda filed: (filed["standing"], filed["entry"]["ts"]), reverse=True)

    of_kind = [filed for filed in found if not kind or kind in _kinds_of(filed)]
    by_kind = Counter(name for filed in found if tier in ("", filed["tier"]) for name in _kinds_of(filed))
    chosen = [filed for filed in of_kind if tier in ("", filed["tier"])]
    return {
        "entries": [_with_marks(memory, filed) for filed in chosen[skip:][:limit]],
        "total": len(chosen),
        "tiers": {name: sum(filed["tier"] == name for filed in of_kind) for name in TIERS},
        "kinds": {name: by_kind[name] for name in kinds},
    }


def session_pads(project: Project, *, skip: int = 0, limit: int | None = None) -> list[SessionPad]:
    """List each session's scratchpad, newest first."""
    checks.check_at_least("skip", skip, 0)
    checks.check_at_least("limit", limit, 1)
    found = islice(lookup.rows(project, slots.current(project), Filter()), skip, None)
    return [{"overview": row["overview"], "sections": row["scratchpad"]} for row in islice(found, limit)]


def turn(project: Project, reference: str, number: int, *, query: str = "") -> Turn:
    """Return all that history keeps of one turn of a session, with the places of the query's words."""
    session_id = lookup.full_id(reference, lookup.listed_ids(project))
    row = listing.row(project, slots.current(project), session_id)
    parts = listing.parts(Session(project, session_id))
    numbers = {part["turn"] for part in parts}
    if number not in numbers:
        raise HarnessError(f"History has no turn {number} of this session.")
    question = Question(query)
    return {
        "overview": row["overview"],
        "number": number,
        "earlier": max((other for other in numbers if other < number), default=None),
        "later": min((other for other in numbers if other > number), default=None),
        "parts": [_said(part, question) for part in parts if part["turn"] == number],
    }


def _said(part: Part, question: Question) -> Said:
    text = reading.words_of(part)
    weights = dict.fromkeys(question.to_mark(question.terms), 1.0)
    return {
        "kind": part["kind"],
        "ts": part["ts"],
        "text": text,
        "marks": excerpts.marks(text, weights, [pattern_of(phrase) for phrase in question.phrases]),
        "subagent": bool(part["agent"]),
        "rewound": part["rewound"],
    }


def _with_id(memory: Memory, reference: str) -> list[Entry]:
    if exact := memory.find(reference):
        return exact
    return [
        entry for entry_id in reader.fitting_ids(memory, reference)[:_MOST_NAMED] for entry in memory.find(entry_id)
    ]


def _matching(memory: Memory, everything: list[Entry], query: str) -> list[Entry]:
    if not query:
        return everything
    by_words = memory.find(query) or search_memory(memory, query, deep=True, limit=len(everything))
    return by_words or _with_id(memory, query)


def _filed(memory: Memory, entry: Entry, *, is_recent: bool) -> Filed:
    return {
        "entry": entry,
        "tier": "recall" if is_recent else "archive",
        "shared": memory.is_shared(entry) or "on_branch" in entry,
        "standing": is_recent and entries.is_standing(entry) and "retired" not in entry,
        "marks": [],
    }


def _kinds_of(filed: Filed) -> list[str]:
    kind = filed["entry"]["kind"]
    return [STANDING, kind] if filed["standing"] else [kind]


def _with_marks(memory: Memory, filed: Filed) -> Filed:
    """Telling whether an entry is stale looks at the disk, so it is done only for those that are returned."""
    entry = memory.marked(filed["entry"])
    return {**filed, "entry": entry, "marks": entries.marks(entry)}
