"""The tools that write. No sandbox holds them, so they write only personal files."""

from collections.abc import Sequence

from harness import api
from harness.api.projects import read_memory
from harness.mcp_server.callers import Caller
from harness.mcp_server.labels import file_labels
from harness.mcp_server.results import with_warnings
from harness.memory import entries, writer
from harness.project.messages import say
from harness.session import branches


def remember(
    caller: Caller,
    text: str,
    kind: api.NoteKind = "observation",
    details: str = "",
    feature: str | None = None,
    files: Sequence[str] = (),
    tags: Sequence[str] = (),
    supersedes: str = "",
) -> str:
    if supersedes:
        _check_replaceable(caller.project, supersedes)
    saved = api.remember(
        caller.project,
        caller.session,
        text,
        kind=kind,
        details=details,
        feature=feature,
        files=file_labels(caller.project, files),
        tags=tags,
        personal=True,
        supersedes=supersedes or None,
    )
    lines = [entries.line(saved["entry"])]
    if kind == "decision" and not caller.project.is_guest:  # a guest has no committed file to share it in
        lines.append(say("mcp.personal", id=saved["entry"]["id"]))
    return with_warnings("\n".join(lines), saved["warnings"])


def handoff(
    caller: Caller,
    focus: str,
    next_step: str,
    decisions: Sequence[str] = (),
    problems: Sequence[str] = (),
    files: Sequence[str] = (),
) -> str:
    if not focus.strip() or not next_step.strip():
        raise api.UsageError("`focus` and `next_step` must not be empty.")
    snapshot = api.handoff(
        caller.project,
        caller.session,
        focus=focus,
        next_step=next_step,
        decisions=decisions,
        problems=problems,
        files=file_labels(caller.project, files),
    )
    if not caller.has_hooks:
        _leave_as_last_on_branch(caller.session)
    return entries.line(snapshot)


def session_log(
    caller: Caller,
    skill: str,
    phase: str,
    final_status: str,
    message: str = "",
    duration_ms: float | None = None,
    project_root: object = None,  # skills written for other servers send it
) -> str:
    duration = None if duration_ms is None else round(duration_ms)
    api.log(
        caller.project, caller.session, skill, phase=phase, status=final_status, message=message, duration_ms=duration
    )
    return "Logged."


def _check_replaceable(project: api.Project, reference: str) -> None:
    earlier = writer.the_one_named(read_memory(project), reference)  # refuses a global note
    if entries.is_standing(earlier):
        raise api.HarnessError(say("mcp.not-replaceable", id=earlier["id"]))


def _leave_as_last_on_branch(session: api.Session) -> None:
    """Do what hooks would have, so that the next session on any host is given this one's scratchpad."""
    session.note_place(session.project.root, session.project.branch)
    session.mark_ended()
    branches.mark(session)
