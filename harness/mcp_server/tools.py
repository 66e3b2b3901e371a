"""The tools. No sandbox holds them, so they write only personal files and open no path outside the project."""

import os
from collections.abc import Sequence
from typing import Unpack

from harness import api
from harness.api.projects import read_memory
from harness.api.remembering import NoteOptions
from harness.api.searching import DEFAULT_LIMIT
from harness.api.working import Wording
from harness.base import globs, one_line, printable
from harness.mcp_server.callers import IDLE_MINUTES, Caller
from harness.memory import entries
from harness.project import say, slots
from harness.session import allowance


def resume(caller: Caller) -> str:
    if caller.project.paused:
        return say("mcp.paused")
    rules = say("mcp.rules")
    if slots.wants(slots.current(caller.project), "manifest"):
        rules += "\n" + say("mcp.rules-recall", **_caps_in_words(caller.project))
    return api.resume(caller.project, caller.reader, rules=rules)


def recall(caller: Caller, query: str = "", deep: bool = False, limit: int = DEFAULT_LIMIT) -> str:
    found = api.recall(caller.project, caller.reader, query, deep=deep, limit=int(limit))
    nothing = "mcp.nothing" if deep else "mcp.nothing-recent"
    text = found["text"] or say("mcp.empty" if found["kind"] == "manifest" else nothing)
    return _with_warnings(text, found["warnings"])


def search(caller: Caller, query: str, file: str = "", since: str = "", limit: int = DEFAULT_LIMIT) -> str:
    label = _file_label(caller.project, file) if file else ""
    found = api.search_history(caller.project, caller.reader, query, file=label, since=since, limit=int(limit))
    text = found["text"] or say("mcp.nothing")
    return _with_warnings(f"{say('history.partial')}\n{text}" if found["partial"] else text, found["warnings"])


def why(caller: Caller, target: str) -> str:
    found = api.why(caller.project, caller.reader, target)
    return _with_warnings(found["text"], found["warnings"])


def explained(caller: Caller, error: api.RecallError) -> api.HarnessError:
    """Return the refusal with what was fetched before it, which has counted against the cap."""
    refusal = str(error)
    if isinstance(error, api.CapReachedError) and not caller.has_hooks:
        refusal = say("mcp.used-up", minutes=IDLE_MINUTES, **_caps_in_words(caller.project))
    return api.HarnessError(f"{error.partial['text']}\n\n{refusal}".strip())


def _caps_in_words(project: api.Project) -> dict[str, str]:
    return {"fetches": allowance.in_words(project, "body"), "searches": allowance.in_words(project, "search")}


def remember(caller: Caller, text: str, files: Sequence[str] = (), **options: Unpack[NoteOptions]) -> str:
    project = caller.project
    if reference := options.get("supersedes"):
        earlier = read_memory(project).the_one_named(reference)  # refuses a global note
        if entries.is_standing(earlier):
            raise api.HarnessError(say("mcp.not-replaceable", id=earlier["id"]))
    saved = api.remember(project, caller.session, text, files=_file_labels(project, files), personal=True, **options)
    lines = [entries.line(saved["entry"])]
    if saved["entry"]["kind"] == "decision" and not project.is_global_only:  # that has no file to share it in
        lines.append(say("mcp.personal", id=saved["entry"]["id"]))
    return _with_warnings("\n".join(lines), saved["warnings"])


def handoff(caller: Caller, files: Sequence[str] = (), **wording: Unpack[Wording]) -> str:
    if not wording["focus"].strip() or not wording["next_step"].strip():
        raise api.UsageError("`focus` and `next_step` must not be empty.")
    snapshot = api.handoff(caller.project, caller.session, files=_file_labels(caller.project, files), **wording)
    if not caller.has_hooks:  # do what they would have, so that the next session on any host gets this scratchpad
        caller.session.note_place(caller.project.root, caller.project.branch)
        caller.session.mark_ended()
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
    ms = None if duration_ms is None else round(duration_ms)
    api.log(caller.project, caller.session, skill, phase=phase, status=final_status, message=message, duration_ms=ms)
    return "Logged."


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
