"""One search over notes and history. In a session it is capped, and its result is kept small."""

from typing import Literal, TypedDict

from harness import hosts
from harness.api import checks
from harness.api.projects import read_memory
from harness.base import UsageError, clock, one_line, tokens_at_most
from harness.base.redact import redact
from harness.history import excerpts, indexing, reading, terms
from harness.history import search as history
from harness.history.index import Index
from harness.history.reading import Excerpt
from harness.history.spelling import Vocabulary
from harness.history.terms import Question
from harness.memory import entries, words
from harness.memory.reader import Memory
from harness.memory.search import is_in_any
from harness.memory.search import search as search_memory
from harness.memory.shapes import Entry
from harness.project import Project, say, slots, typed_paths
from harness.session import Session, listing, turns
from harness.session.lookup import Filter
from harness.store import record as records
from harness.store import sessions

DEFAULT_LIMIT = 10
MOST_FOR_A_SESSION = 25
_PASSAGES_FOR_A_SESSION = 5
_TOKENS_FOR_A_SESSION = 1450
_SPARE_NOTES = 30
_KEYS_WITHOUT_TEXT = ("id", "ts", "kind", "source", "session", "host")
_NARROWEST = 100
_WIDEST = reading.MOST_LENGTH - excerpts.TITLE_LENGTH - 1


class Hit(Excerpt):
    kind: Literal["passage"]
    title: str  # its session's


class Findings(TypedDict):
    notes: list[Entry]
    hits: list[Hit]
    partial: bool  # nothing has all the words
    text: str  # as an agent is shown it
    warnings: list[str]


def search_history(
    project: Project,
    session: Session | None,
    query: str,
    *,
    file: str = "",
    since: str = "",
    host: str = "",
    branch: str = "",
    limit: int = DEFAULT_LIMIT,
) -> Findings:
    """Do what `harness search` does: find passages of past sessions, and the notes that are about the same.

    A phrase in double quotes must match exactly. `file` keeps the sessions that changed a file, folder or glob, `since`
    is a span or a date, and `host` and `branch` are names; any of them leaves the notes out. A session gets five
    passages at most, in about 1,500 tokens, and `CapReachedError` if it has no search left for this prompt.
    """
    checks.check_at_least("limit", limit, 1)
    if not query.strip():
        raise checks.EmptySearchError("A search needs words to search for.")
    path = typed_paths.POSITION.sub("", file)
    if host and host not in hosts.NAMES:
        raise UsageError(f"{host!r} is not a host. Choose from {', '.join(hosts.NAMES)}.")
    scope = own_scope(session)._replace(since=since and clock.since(since), host=host)
    if path or branch:
        wanted = Filter(file=path and (project.relative(path) or "."), branch=branch)
        settings = slots.current(project)
        scope = scope._replace(admits=lambda session_id: wanted.admits(listing.row(project, settings, session_id)))
    query, notes, remarks = respelt(read_memory(project), query, scope, limit)
    question = Question(query)
    if file or since or host or branch:
        notes = []
    found = findings(project, session, question, scope, [note for note in notes if is_close(note, question)], limit)
    if notes and not (found["notes"] or found["hits"] or question.phrases):
        found = findings(project, session, question, scope, notes, limit)
        found["partial"] = not any(question.is_met_in(_words_of(note)) for note in notes)
    if found["notes"] or found["hits"]:
        checks.take_search(project, session, " ".join([query, file, since, host, *branch.split()]))
    found["warnings"] += remarks
    if path != file:
        found["warnings"].append(say("history.whole-file", path=path, place=file))
    return found


def respelt(memory: Memory, query: str, scope: history.Scope, limit: int) -> tuple[str, list[Entry], list[str]]:
    """Return the query with its typos corrected, the notes that may match it, and what to say of its words."""
    notes = _candidate_notes(memory, query, limit)
    question = Question(query)

    def corrections(index: Index) -> dict[str, str]:
        vocabulary = Vocabulary(index, scope.asking)
        lacking = [word for word in vocabulary.lacking(question) if word in redact(query)]  # a secret is not repeated
        unknown = [word for word in lacking if not is_in_any(notes, word)]
        written = [entry for entry in memory.live if not entries.is_automatic(entry)] if unknown else []
        return vocabulary.corrections(unknown, set(words.split(" ".join(map(_words_of, written)))))

    is_on = slots.wants(slots.current(memory.project), "history")
    meant = indexing.ask(memory.project, corrections) if is_on else {}
    remarks = [say("history.corrected", typed=typed, meant=word) for typed, word in meant.items() if word]
    if remarks:
        query = terms.WORD.sub(lambda word: meant.get(word[0]) or word[0], query)
        notes = _candidate_notes(memory, query, limit)
    unmatched = [typed for typed, word in meant.items() if not word]
    if 0 < len(unmatched) < len(question.words):
        remarks.append(say("history.unmatched", words=", ".join(f'"{word}"' for word in unmatched)))
    return query, notes, remarks


def _candidate_notes(memory: Memory, query: str, limit: int) -> list[Entry]:
    """Return more notes than will be shown, since the first may all be automatic snapshots."""
    found = search_memory(memory, query, deep=True, limit=limit + _SPARE_NOTES)
    if sum(map(entries.is_automatic, found)) <= _SPARE_NOTES:
        return found
    crowded_out = search_memory(memory, query, deep=True, limit=limit, snapshots=False)
    return crowded_out + [entry for entry in found if entry["kind"] == entries.SNAPSHOT]


def is_close(note: Entry, question: Question) -> bool:
    """Return whether a note is as good as a passage: someone wrote it, and it has the phrases and half the words."""
    if entries.is_automatic(note):
        return False
    text = _words_of(note)
    if not all(phrase.search(text) for phrase in question.patterns):
        return False
    return 2 * question.words_met_by(set(terms.of_text(text))) >= len(question.words)


def _words_of(note: Entry) -> str:
    return " ".join(str(value) for key, value in note.items() if value and key not in _KEYS_WITHOUT_TEXT)


def findings(
    project: Project, session: Session | None, question: Question, scope: history.Scope, notes: list[Entry], limit: int
) -> Findings:
    """Return passages and notes, `limit` in all. Where there are plenty of both, passages get two thirds."""
    is_off = not slots.wants(slots.current(project), "history")
    most = min(limit, _PASSAGES_FOR_A_SESSION) if session else limit
    most = min(most, limit - min(len(notes), max(limit // 3, 1)))
    found = [] if is_off else history.search(project, question, scope, most, _WIDEST)
    titles = {session_id: title_of(project, session_id) for session_id in {each["session"] for each in found}}
    hits: list[Hit] = [{"kind": "passage", **each, "title": titles[each["session"]]} for each in found]
    notes = notes[: limit - len(hits)]
    if session:
        notes = notes[: _PASSAGES_FOR_A_SESSION if hits else MOST_FOR_A_SESSION]
        hits = [{**hit, "marks": []} for hit in _within_tokens(notes, hits)]  # they would only cost tokens
    is_partial = bool(hits) and not notes and all(hit["partial"] for hit in hits)
    warnings = ["History is switched off by the slot `disable`, so only notes were searched."] if is_off else []
    return {"notes": notes, "hits": hits, "partial": is_partial, "text": text_of(notes, hits), "warnings": warnings}


def text_of(notes: list[Entry], hits: list[Hit]) -> str:
    lines = [entries.line(note) for note in notes]
    if hits:
        lines.append(say("history.notice"))
    return "\n".join(lines + [excerpts.quoted_block(hit, hit["title"]) for hit in hits])


def own_scope(session: Session | None) -> history.Scope:
    """Return all of history but what the session has in its context, which is all since its last compaction."""
    return history.Scope(asking=(session.id, turns.in_context_since(session))) if session else history.Scope()


def title_of(project: Project, session_id: str) -> str:
    row = sessions.listing(records.of(project), session_id) or listing.row(project, slots.current(project), session_id)
    return one_line(row["overview"]["title"], excerpts.TITLE_LENGTH)


def _within_tokens(notes: list[Entry], hits: list[Hit]) -> list[Hit]:
    """Narrow the excerpts round their matches until the whole result fits."""
    width = _WIDEST
    shown = hits
    while width > _NARROWEST and tokens_at_most(text_of(notes, shown)) > _TOKENS_FOR_A_SESSION:
        width = width * 9 // 10
        shown = [narrowed(hit, width) for hit in hits]
    return shown


def narrowed(hit: Hit, width: int) -> Hit:
    """Return the hit with at most `width` characters of text."""
    text, marks = excerpts.narrowed(hit["text"], hit["marks"], width)
    return {**hit, "text": text, "marks": marks}
