"""The tools that read: `resume`, `recall` and `search`."""

from harness import api
from harness.api.searching import DEFAULT_LIMIT
from harness.mcp_server.callers import IDLE_MINUTES, Caller
from harness.mcp_server.labels import file_label
from harness.mcp_server.results import with_warnings
from harness.project import slots
from harness.project.messages import say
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
    return with_warnings(text, found["warnings"])


def search(caller: Caller, query: str, file: str = "", since: str = "", limit: int = DEFAULT_LIMIT) -> str:
    project = caller.project
    label = file_label(project, file) if file else ""
    try:
        found = api.search_history(project, caller.reader, query, file=label, since=since, limit=int(limit))
    except api.RecallError as error:
        raise _explained(caller, error) from None
    text = found["text"] or say("mcp.nothing")
    if found["partial"]:
        text = f"{say('history.partial')}\n{text}"
    return with_warnings(text, found["warnings"])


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
