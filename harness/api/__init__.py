"""The Python interface of harness; see docs/api.md.

Every function takes its project and its session as arguments, prints nothing and returns plain, typed data. This file
only re-exports. No module here may have the name of an export, and each imports what is slow inside its functions.
"""

from harness.api.browsing import Filed, Inventory, Named, SessionPad, Turn, identify, inventory, session_pads, turn
from harness.api.checks import CapReachedError, EmptySearchError, Fetched, PassageEntry, RecallError, UnknownEntryError
from harness.api.explaining import Explanation, Origin, why
from harness.api.measures import (
    Calls,
    ContextUse,
    SkillUse,
    calls,
    context_use,
    grade,
    log,
    pass_rate,
    patterns,
    skills,
)
from harness.api.past import branch_story, continuation, forget_session, session_count, sessions, story, totals
from harness.api.projects import find_session, open_project
from harness.api.recalling import Listing, Outline, browse, fetch, manifest, recall, search
from harness.api.remembering import Remembered, edit_note, forget, notes, remember, share_note, unshare_note
from harness.api.searching import Findings, Hit, search_history
from harness.api.working import RecallLeft, Scratchpad, Status, handoff, resume, scratchpad, status
from harness.base import HarnessError, UsageError
from harness.memory.shapes import Entry, ListedNote, Note, NoteKind, Snapshot
from harness.project import Project
from harness.session import Session
from harness.session.branch_story import BranchStory
from harness.session.budget import BudgetReport
from harness.session.now import ListedSession
from harness.session.story import Continuation, Forgotten, Story
from harness.session.totals import Total
from harness.store.sessions import Overview, Sections

__all__ = [
    "BranchStory",
    "BudgetReport",
    "Calls",
    "CapReachedError",
    "ContextUse",
    "Continuation",
    "EmptySearchError",
    "Entry",
    "Explanation",
    "Fetched",
    "Filed",
    "Findings",
    "Forgotten",
    "HarnessError",
    "Hit",
    "Inventory",
    "ListedNote",
    "ListedSession",
    "Listing",
    "Named",
    "Note",
    "NoteKind",
    "Origin",
    "Outline",
    "Overview",
    "PassageEntry",
    "Project",
    "RecallError",
    "RecallLeft",
    "Remembered",
    "Scratchpad",
    "Sections",
    "Session",
    "SessionPad",
    "SkillUse",
    "Snapshot",
    "Status",
    "Story",
    "Total",
    "Turn",
    "UnknownEntryError",
    "UsageError",
    "branch_story",
    "browse",
    "calls",
    "context_use",
    "continuation",
    "edit_note",
    "fetch",
    "find_session",
    "forget",
    "forget_session",
    "grade",
    "handoff",
    "identify",
    "inventory",
    "log",
    "manifest",
    "notes",
    "open_project",
    "pass_rate",
    "patterns",
    "recall",
    "remember",
    "resume",
    "scratchpad",
    "search",
    "search_history",
    "session_count",
    "session_pads",
    "sessions",
    "share_note",
    "skills",
    "status",
    "story",
    "totals",
    "turn",
    "unshare_note",
    "why",
]
