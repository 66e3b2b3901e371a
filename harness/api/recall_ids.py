"""Telling ids from words, and finding the notes or the passage that an id means."""

import re

from harness.base import ids
from harness.history import search as history
from harness.history import store
from harness.history.shapes import Stretch
from harness.memory import short_ids
from harness.memory.search import search as search_memory
from harness.memory.shapes import Entry
from harness.memory.store import Memory
from harness.project.paths import Project
from harness.session import lookup
from harness.session.folder import Session
from harness.session.scratchpad import PLAN_ID

_MONTH = re.compile(r"dec-(\d{1,2}(-\d{2,4})?|\d{4}(-\d{1,2})?)", re.IGNORECASE)  # Dec-2025 is no decision
_PASSAGE = re.compile(r"his-\d[\da-f-]*", re.IGNORECASE)
_PLAN = re.compile(rf"{PLAN_ID}([\w.-]{{1,8}})")
_END = re.compile(r"(\d*-)?[\da-f]{4,8}", re.IGNORECASE)
_TOO_LONG_FOR_CHANCE = 6


def is_meant_as_id(memory: Memory, word: str, *, deep: bool) -> bool:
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
    return bool(short_ids.fitting(memory, word) or history.fitting(memory.project, word))


def find(memory: Memory, reference: str) -> list[Entry] | Stretch:
    """Return a passage, or the entries with that id, which may be none. Raise if the id is not unique."""
    reference = ids.bare(reference)
    if plan := _PLAN.fullmatch(reference):
        return _last_plan(memory.project, plan[1]) or []
    is_a_passage = _PASSAGE.fullmatch(reference)
    if not is_a_passage and (exact := memory.find(reference)):
        return exact
    passages = {passage["id"]: passage for passage in history.fitting(memory.project, reference)}
    notes = [] if is_a_passage else short_ids.fitting(memory, reference)
    meant = ids.resolved(reference, [*notes, *passages], "entries")
    if meant is None:
        return []
    return passages.get(meant) or memory.find(meant)


def _last_plan(project: Project, end_of_id: str) -> Stretch | None:
    """Return the whole of the last plan in the session whose id ends so."""
    for session_id in lookup.listed_ids(project):
        if not session_id.endswith(end_of_id):
            continue
        for part in reversed(store.read(project, session_id)):
            if part["kind"] == "plan" and not part["rewound"]:
                return {
                    "id": PLAN_ID + end_of_id,
                    "session": session_id,
                    "host": Session(project, session_id).host,
                    "turn": part["turn"],
                    "ts": part["ts"],
                    "text": part["text"],
                }
    return None
