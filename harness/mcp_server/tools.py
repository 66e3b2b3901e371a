"""The tools. No sandbox holds them, so they write only personal files and open no path outside the project."""

import os
from collections.abc import Sequence

from harness import api
from harness.api.projects import read_memory
from harness.api.searching import DEFAULT_LIMIT
from harness.base import globs, one_line, printable
from harness.mcp_server.callers import IDLE_MINUTES, Caller
from harness.memory import entries
from harness.project import say, slots
from harness.session import allowance


def resume(caller: Caller) -> str:
    if caller.project.paused:
        return say("mcp.paused")
    return api.resume(caller.project, caller.reader, rules=_rules(caller.project))


def recall(caller: Caller, query: str = "", deep: bool = False, limit: int = DEFAULT_LIMIT) -> str:
    try:
        found = api.recall(caller.project, caller.reader, query, deep=deep, limit=int(limit))
    except api.RecallError as error:
        raise _explained(caller, error) from None
    if found["entries"]:
        text = found["text"]
    elif found["kind"] == "manifest":
        text = say("mcp.empty")
    else:
        text = say("mcp.nothing" if deep else "mcp.nothing-recent")
    return _with_warnings(text, found["warnings"])


def search(caller: Caller, query: str, file: str = "", since: str = "", limit: int = DEFAULT_LIMIT) -> str:
    project = caller.project
    label = _file_label(project, file) if file else ""
    try:
        found = api.search_history(project, caller.reader, query, file=label, since=since, limit=int(limit))
    except api.RecallError as error:
        raise _explained(caller, error) from None
    text = found["text"] or say("mcp.nothing")
    if found["partial"]:
        text = f"{say('history.partial')}\n{text}"
    return _with_warnings(text, found["warnings"])


def why(caller: Caller, target: str) -> str:
    try:
        found = api.why(caller.project, caller.reader, target)
    except api.RecallError as error:
        raise _explained(caller, error) from None
    return _with_warnings(found["text"], found["warnings"])


def _rules(project: api.Project) -> str:
    lines = [say("mcp.rules")]
    if slots.wants(slots.current(project), "manifest"):
        lines.append(say("mcp.rules-recall", **_caps_in_words(project)))
    return "\n".join(lines)


def _explained(caller: Caller, error: api.RecallError) -> api.HarnessError:
    """Return the refusal with what was fetched before it, which has counted against the cap."""
    refusal = str(error)
    if isinstance(error, api.CapReachedError) and not caller.has_hooks:
        refusal = say("mcp.used-up", minutes=IDLE_MINUTES, **_caps_in_words(caller.project))
    return api.HarnessError(f"{error.partial['text']}\n\n{refusal}".strip())


def _caps_in_words(project: api.Project) -> dict[str, str]:
    return {"fetches": allowance.in_words(project, "body"), "searches": allowance.in_words(project, "search")}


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
        files=_file_labels(caller.project, files),
        tags=tags,
        personal=True,
        supersedes=supersedes or None,
    )
    lines = [entries.line(saved["entry"])]
    if kind == "decision" and not caller.project.is_global_only:  # that has no file to share it in
        lines.append(say("mcp.personal", id=saved["entry"]["id"]))
    return _with_warnings("\n".join(lines), saved["warnings"])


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
        files=_file_labels(caller.project, files),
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
    earlier = read_memory(project).the_one_named(reference)  # refuses a global note
    if entries.is_standing(earlier):
        raise api.HarnessError(say("mcp.not-replaceable", id=earlier["id"]))


def _leave_as_last_on_branch(session: api.Session) -> None:
    """Do what hooks would have, so that the next session on any host is given this one's scratchpad."""
    session.note_place(session.project.root, session.project.branch)
    session.mark_ended()


def _file_label(project: api.Project, given: str) -> str:
    """Return the path, folder or glob as seen from the project's root. Raise if it leads out of the project."""
    label = os.path.normpath(project.relative(printable(given).strip()))  # the system refuses a NUL in a path
    if label == project.root:
        return "."
    for spelling in globs.alternatives(label):
        if spelling.startswith(("/", "~")) or ".." in spelling.split("/"):
            raise api.UsageError(f"{one_line(given, 200)} is outside the project. Name files from the project's root.")
    return label


def _file_labels(project: api.Project, given: Sequence[str]) -> list[str]:
    return [_file_label(project, each) for each in given if each.strip()]


def _with_warnings(text: str, warnings: list[str]) -> str:
    return "\n".join([text, *(f"Warning: {warning}" for warning in warnings)])
