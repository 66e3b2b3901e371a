#!/usr/bin/env python3
"""PreToolUse: guard the call, log it, and give the model what it needs to know just now."""

from harness.base.clock import Deadline
from harness.guard import Screening, rules
from harness.hooks.run import USUAL_PATIENCE, Hook, main
from harness.project import health
from harness.session import audit
from harness.store import record as records

# A host gives the hook ten seconds, and then lets the call through.
_SECONDS_TO_GUARD = 4
_SECONDS_FOR_THE_REST = 4
# By their endings, since a user may give our MCP server any name.
_OUR_TOOLS = ("resume", "recall", "search", "why", "remember", "handoff", "session_log")


def handle(hook: Hook) -> None:
    screening = Screening(hook.session, hook.event, hook.reply)
    with hook.part("guard"):
        with Deadline(_SECONDS_TO_GUARD) as guarding:
            screening.run(hook.slots)
        if guarding.missed:
            screening.give_up(hook.slots)
    if not hook.reply.deny:
        records.wait_as_a_hook(USUAL_PATIENCE)
    hook.open_session()
    if hook.is_repeat:  # two equal calls of one request look the same, so each was guarded
        hook.reply.context.clear()
        hook.reply.notices.clear()
        if hook.reply.ask and hook.event.is_only_such_call:  # the user has been asked, and each run would open a dialog
            hook.reply.ask = ""
            hook.reply.allow = False
        return
    with Deadline(_SECONDS_FOR_THE_REST) as rest:
        _log_and_inform(hook, screening)
    if rest.missed:
        health.report(hook.project, "pre-tool-use", "Ran out of time to log a call, or to give hints.", harmless=True)


def _log_and_inform(hook: Hook, screening: Screening) -> None:
    session = hook.session
    event = hook.event
    with hook.part("audit"):
        request = audit.request_of(session, event, screening.decision, screening.rules)
        with session.record.writing():
            rules.log_hits(session, event.call_id or event.run_mark, screening.rules)
            if hook.wants("audit"):
                audit.log_request(session, event, request)
    if hook.reply.deny:
        return
    with hook.part("rules that require"):
        screening.note_files()
    if event.tool_kind == "mcp" and event.tool.endswith(_OUR_TOOLS) and event.call_id:
        from harness.session import lookup

        with hook.part("MCP ticket"):
            lookup.leave_ticket(session, event.call_id)
    if paths := screening.edits + screening.reads:
        _tell_of_files(hook, paths, screening.edits)
    if hook.wants("budget") and not event.agent:
        _advise(hook)


def _tell_of_files(hook: Hook, paths: list[str], edits: list[str]) -> None:
    """What is told now arrives with the call's result: after an edit is made, but in time if it only reads."""
    from harness.session import notices, now

    if hook.wants("hints"):
        with hook.part("hints"):
            inside = [hook.project.relative(path) for path in paths]
            hook.tell_model(notices.hints_for_files(hook.session, hook.slots, inside, hook.event.agent))
    with hook.part("other sessions"):
        hook.tell_model(now.notice_of_others(hook.session, paths, edits, hook.event.agent))
    if edits:
        from harness.learn import note_before_edit

        with hook.part("edits"), hook.session.record.writing():
            now.note_edits(hook.session, edits)
            if hook.wants("learn"):
                with hook.part("signals"):
                    note_before_edit(hook.session, edits)


def _advise(hook: Hook) -> None:
    from harness.session import budget

    current = budget.of_session(hook.session, hook.slots)
    if current.has_reached(hook.slots["budget_thresholds"][0]):
        from harness.session import notices

        hook.tell_model(notices.advisory(hook.session, hook.slots, current))


if __name__ == "__main__":
    main("pre-tool-use", handle)
