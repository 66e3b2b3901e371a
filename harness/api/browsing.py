"""Looking through memory and history as a person does. Nothing here is capped or recorded."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Literal, TypedDict, get_args

from harness.api import checks, searching
from harness.api.measures import rules_with_hits
from harness.api.projects import read_memory, row_and_parts
from harness.base import HarnessError, ids
from harness.history import excerpts, reading
from harness.history import search as history
from harness.history.reading import Part
from harness.history.terms import Question
from harness.memory import entries, standing
from harness.memory.reader import Memory
from harness.memory.search import search as search_memory
from harness.memory.shapes import Entry
from harness.project import Project, slots
from harness.session import listing, lookup
from harness.session.lookup import Filter
from harness.store.sessions import Overview, Sections
from harness.store.steps import PartKind

Tier = Literal["recall", "archive"]
TIERS: tuple[Tier, ...] = get_args(Tier)
STANDING = "standing"
_KINDS = (STANDING, *entries.NOTE_KINDS, entries.SNAPSHOT)
_SHORTEST_ID = 4
_MOST_NAMED = 20  # of each sort


class Named(TypedDict):
    """Something that an id may mean."""

    kind: Literal["session", "entry", "passage", "rule"]
    id: str
    ts: str
    title: str
    session: str  # empty for an entry that no session wrote
    turn: int  # a passage's


class Filed(TypedDict):
    """An entry, and where it is kept."""

    entry: Entry
    tier: Tier
    shared: bool
    standing: bool  # it is a standing instruction, and in force
    marks: list[str]  # what to know before relying on it


class Inventory(TypedDict):
    entries: list[Filed]
    total: int  # how many match, before `skip` and `limit`
    tiers: dict[Tier, int]  # how many would match in each tier
    kinds: dict[str, int]  # and of each kind


class SessionPad(TypedDict):
    overview: Overview
    sections: Sections


class Said(TypedDict):
    """One thing that was said or done in a turn."""

    kind: PartKind
    ts: str
    text: str
    marks: list[tuple[int, int]]
    anchor: int | None  # the place in the text of the passage that was asked for
    subagent: bool
    rewound: bool


class Turn(TypedDict):
    overview: Overview  # its session's
    number: int
    earlier: int | None  # the number of the turn before it
    later: int | None
    parts: list[Said]


def identify(project: Project, reference: str) -> list[Named]:
    """Return the first few sessions, entries, passages and rules whose id is, starts with or ends with `reference`."""
    reference = ids.bare(reference)
    if not reference:
        return []
    found: list[Named] = []
    for each in ids.fitting(reference, lookup.listed_ids(project))[:_MOST_NAMED]:
        shown = listing.row(project, slots.current(project), each)["overview"]
        found.append(Named(kind="session", id=each, ts=shown["updated"], title=shown["title"], session=each, turn=0))
    for entry in _with_id(read_memory(project), reference):
        title = entries.headline(entry)
        session = entries.session_of(entry)
        found.append(Named(kind="entry", id=entry["id"], ts=entry["ts"], title=title, session=session, turn=0))
    for hit in history.fitting(project, reference):
        session = hit["session"]
        title = searching.title_of(project, session)
        found.append(Named(kind="passage", id=hit["id"], ts=hit["ts"], title=title, session=session, turn=hit["turn"]))
    subjects = {rule["id"]: rule["subject"] for rule in rules_with_hits(project)}
    for each in ids.fitting(reference, subjects)[:_MOST_NAMED]:
        found.append(Named(kind="rule", id=each, ts="", title=subjects[each], session="", turn=0))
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
    """List and count the entries of recall and the archive: standing instructions, notes, then snapshots.

    `query` is an id or words, which put the best match first. The kind "standing" means the standing instructions in
    force. `session` is the whole id of the session that wrote them.
    """
    checks.check_at_least("skip", skip, 0)
    checks.check_at_least("limit", limit, 1)
    memory = read_memory(project)
    everything = memory.with_archive()
    kinds = dict.fromkeys([*_KINDS, *(entry["kind"] for entry in everything)])
    checks.check_choice("tier", tier, TIERS, required=False)
    checks.check_choice("kind", kind, kinds, required=False)

    matching = _all_filed(memory, _matching(memory, everything, query.strip()))
    found = [filed for filed in matching if session in ("", entries.session_of(filed["entry"]))]
    if not query.strip():
        found.sort(key=lambda filed: (filed["standing"], filed["entry"]["ts"]), reverse=True)
    found.sort(key=lambda filed: filed["entry"]["kind"] == entries.SNAPSHOT)

    of_kind = [filed for filed in found if not kind or kind in _kinds_of(filed)]
    by_kind = Counter(name for filed in found if tier in ("", filed["tier"]) for name in _kinds_of(filed))
    chosen = [filed for filed in of_kind if tier in ("", filed["tier"])]
    return {
        "entries": [_with_marks(memory, filed) for filed in chosen[skip:][:limit]],
        "total": len(chosen),
        "tiers": {name: sum(filed["tier"] == name for filed in of_kind) for name in TIERS},
        "kinds": {name: by_kind[name] for name in kinds},
    }


def as_filed(project: Project, found: list[Entry]) -> list[Filed]:
    """Return these entries as `inventory` does."""
    memory = read_memory(project)
    return [_with_marks(memory, each) for each in _all_filed(memory, found)]


def names_with(project: Project, session_id: str, *, file: str, branch: str) -> dict[str, list[str]]:
    """Return the session's edited files and its branches whose names hold these parts."""
    if not file and not branch:
        return {}
    row = listing.row(project, slots.current(project), session_id)
    return {
        "file": [path for path in row["files"] if file and file.casefold() in path.casefold()],
        "branch": [name for name in row["branches"] if branch and branch.casefold() in name.casefold()],
    }


def session_pads(project: Project, *, skip: int = 0, limit: int | None = None) -> list[SessionPad]:
    """List each session's scratchpad, newest first."""
    checks.check_at_least("skip", skip, 0)
    checks.check_at_least("limit", limit, 1)
    found = islice(lookup.rows(project, Filter()), skip, None)
    return [{"overview": row["overview"], "sections": row["scratchpad"]} for row in islice(found, limit)]


def turn(project: Project, reference: str, number: int, *, query: str = "", at: str = "") -> Turn:
    """Return all that history keeps of one turn of a session, with the places of the query's words.

    `at` is the id of one of its passages, which gets the anchor.
    """
    row, parts = row_and_parts(project, reference)
    numbers = {part["turn"] for part in parts}
    if number not in numbers:
        raise HarnessError(f"History has no turn {number} of this session.")
    own = [part for part in parts if part["turn"] == number]
    said = [_said(part, query) for part in own]
    for passage in reading.passages(row["overview"]["id"], own):
        if passage["id"] == at:
            _anchor(said, passage["parts"], query)
    return {
        "overview": row["overview"],
        "number": number,
        "earlier": max((other for other in numbers if other < number), default=None),
        "later": min((other for other in numbers if other > number), default=None),
        "parts": said,
    }


def matches(text: str, query: str) -> list[excerpts.Span]:
    """Return where the text has the query's words."""
    question = Question(query)
    return excerpts.marks(text, dict.fromkeys(question.to_mark(question.terms), 1.0), question.patterns)


def _anchor(said: list[Said], pieces: list[Part], query: str) -> None:
    """Anchor the passage at the first match in its piece with the most. Within a word, it disturbs no Markdown."""
    piece = max(pieces, key=lambda each: len(matches(reading.words_of(each), query)))
    text = reading.words_of(piece)
    places = [start for start, _ in matches(text, query)] or [word.end() for word in re.finditer(r"\w(?=\w* \w)", text)]
    for each in said:
        if each["kind"] == piece["kind"] and text in each["text"]:
            each["anchor"] = each["text"].index(text) + min(places, default=0)
            return


def _said(part: Part, query: str) -> Said:
    text = reading.words_of(part)
    return {
        "kind": part["kind"],
        "ts": part["ts"],
        "text": text,
        "marks": matches(text, query),
        "anchor": None,
        "subagent": bool(part["agent"]),
        "rewound": part["rewound"],
    }


def _with_id(memory: Memory, reference: str) -> list[Entry]:
    if exact := memory.find(reference):
        return exact
    return [entry for each in memory.fitting_ids(reference)[:_MOST_NAMED] for entry in memory.find(each)]


def _matching(memory: Memory, everything: list[Entry], query: str) -> list[Entry]:
    if not query:
        return everything
    if exact := memory.find(query):
        return exact
    by_id = _with_id(memory, query)
    if len(by_id) == 1 and any(map(str.isdigit, query)) and len(query) >= _SHORTEST_ID:
        return by_id  # as a word, it would find the entry that it supersedes
    return search_memory(memory, query, deep=True, limit=len(everything)) or by_id


def _all_filed(memory: Memory, found: list[Entry]) -> Iterator[Filed]:
    recent = set(map(entries.identity, memory.recent))
    for entry in found:
        is_recent = entries.identity(entry) in recent
        yield {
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
    marks = entries.marks(entry)
    if filed["standing"] and not standing.is_given(memory, entry["id"]):
        marks.append(f"(not given to sessions: only the first {standing.MOST} are)")
    return {**filed, "entry": entry, "marks": marks}
