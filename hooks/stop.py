#!/usr/bin/env python3
"""Stop: take the turn into the record, and show the budget menu."""

from harness.guard import require_at_stop
from harness.hooks.run import Hook, main
from harness.learn import after_turn
from harness.session import branches, budget, listing, turns
from harness.session.catch_up import read_new_steps, store_steps


def handle(hook: Hook) -> None:
    session = hook.session
    event = hook.event
    if event.agent:
        return
    with hook.part("record"):
        news = read_new_steps(session)
        with session.record.writing():
            store_steps(session, news)
            _write_scratchpad(hook)
    if hook.wants("budget"):
        with hook.part("budget"):
            _show_menu(hook)
    if hook.wants("scratchpad") and hook.slots["scratchpad_mode"] == "enforce" and not event.continued:
        with hook.part("scratchpad"):
            hook.reply.keep_going = turns.rewrite_request(session)
    with hook.part("rules"):
        require_at_stop(session, event, hook.reply, only_global=not hook.wants("rules"))
    if hook.wants("learn"):
        hook.tell_user(after_turn(session))


def _write_scratchpad(hook: Hook) -> None:
    session = hook.session
    turns.note_reply(session, hook.event.last_reply)
    session.mark_stopped()
    sections = None
    if hook.wants("scratchpad"):
        with hook.part("scratchpad"):
            branches.mark_end_of_turn(session)
            sections = branches.publish(session)
    with hook.part("listing"):
        listing.keep(session, hook.slots, sections)


def _show_menu(hook: Hook) -> None:
    current = budget.of_session(hook.session, hook.slots)
    if current.used is not None and not current.has_reached(hook.slots["budget_thresholds"][0]):
        return
    from harness.session import notices

    if turns.await_reply(hook.session, hook.event.last_reply):
        current = budget.of_session(hook.session, hook.slots)
    hook.tell_user(notices.menu(hook.session, hook.slots, current))


if __name__ == "__main__":
    main("stop", handle)
