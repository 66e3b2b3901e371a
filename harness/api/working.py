"""Where the work stands: a session's status and scratchpad, a handoff, and what a session is told at its start."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from harness.api import checks
from harness.api.projects import read_memory, reloaded
from harness.base import UsageError
from harness.memory.shapes import Snapshot
from harness.project import Project, slots
from harness.session import Session, allowance, budget, listing, opening, turns
from harness.session import scratchpad as pads
from harness.session.catch_up import catch_up_if_writable
from harness.store.sessions import Overview, Sections


class RecallLeft(TypedDict):
    """What a session may still take before its next compaction."""

    body: int
    search: int


class Status(TypedDict):
    overview: Overview
    paused: bool
    scratchpad: str
    recall_left: RecallLeft
    budget: budget.BudgetReport
    budget_in_words: str


class Wording(TypedDict):
    """What the command and the tool hand on to `handoff` as it comes."""

    focus: str
    next_step: str
    decisions: NotRequired[Sequence[str]]
    problems: NotRequired[Sequence[str]]


class Scratchpad(TypedDict):
    sections: Sections
    text: str  # as the agent is shown it, cut to the cap on its size
    saved: bool  # this call wrote a section


def status(project: Project, session: Session) -> Status:
    """Return a session's facts, scratchpad, recall allowance and budget, up to the end of its transcript."""
    session = reloaded(project, session)
    settings = slots.current(project)
    sections = pads.sections(session, catch_up_if_writable(session))
    left = allowance.left(session)
    context_use = budget.of_session(session, settings)
    return {
        "overview": listing.overview_of(session, settings),
        "paused": project.paused,
        "scratchpad": pads.render(sections),
        "recall_left": {"body": left["body"], "search": left["search"]},
        "budget": context_use.as_json(),
        "budget_in_words": context_use.in_words(),
    }


def scratchpad(
    project: Project,
    session: Session,
    *,
    objective: str | None = None,
    last: str | None = None,
    next_step: str | None = None,
    blockers: Sequence[str] | None = None,
    context: Sequence[str] | None = None,
) -> Scratchpad:
    """Replace the sections that are given, and return the scratchpad as it then stands.

    An empty text or list clears its section. `context` takes three facts at most.
    """
    given: Sections = {}
    if objective is not None:
        given["objective"] = [objective]
    if last is not None:
        given["last"] = [last]
    if next_step is not None:
        given["next"] = [next_step]
    if blockers is not None:
        given["blockers"] = checks.text_list("blockers", blockers)
    if context is not None:
        given["context"] = checks.text_list("context", context)
        check_context(context)
    session = reloaded(project, session)
    if given:
        turns.write_notes(session, given)
    sections = pads.sections(session, catch_up_if_writable(session))
    return {"sections": sections, "text": pads.render(sections), "saved": bool(given)}


def check_context(context: Sequence[str]) -> None:
    if len(context) > (most := pads.MOST_CONTEXT):
        raise UsageError(f"The scratchpad holds {most} context bullets at most. `harness remember` keeps more.")


def handoff(
    project: Project,
    session: Session | None,
    *,
    focus: str,
    next_step: str,
    decisions: Sequence[str] = (),
    problems: Sequence[str] = (),
    files: Sequence[str] = (),
) -> Snapshot:
    """Save a snapshot in these words, filled in from the session and from git, and return it.

    The session's scratchpad takes on the focus, the next step and the problems. `files` are absolute or from the
    project's root.
    """
    from harness.session.snapshots import write_handoff

    check_wording(focus, next_step)
    decisions = checks.text_list("decisions", decisions)
    told: Sections = {"objective": [focus], "next": [next_step]}
    if blockers := checks.text_list("problems", problems):
        told["blockers"] = blockers
    session = session and reloaded(project, session)
    return write_handoff(read_memory(project), session, told, decisions, checks.path_list(project, files))


def check_wording(focus: str, next_step: str) -> None:
    if not focus.strip() or not next_step.strip():
        raise UsageError("--focus and --next must not be empty.")


def resume(project: Project, session: Session, *, rules: str | None = None) -> str:
    """Return what SessionStart would give: standing instructions, scratchpad and manifest.

    The scratchpad is the session's own once it has written one or been compacted, and until then the branch's last.
    `rules` takes the place of the lines on how to call harness from a shell. This renews no cap.
    """
    session = reloaded(project, session)
    source = "compact" if session.epoch or session.notes else "startup"
    memory = read_memory(project)
    text, _ = opening.compose(session, slots.current(project), memory, source, session.command, rules=rules)
    return text
