#!/usr/bin/env python3
"""Stop: take the turn into the record, and show the budget menu."""

from harness.guard import turn_rules
from harness.hooks.run import Hook, main
from harness.learn import watch
from harness.session import branches, budget, listing, menus, turn_end
from harness.session.catch_up import read_new_steps, store_steps, update_summary


def handle(hook: Hook) -> None:
    if hook.event.agent:
        return
    with hook.part("record"):
        news = read_new_steps(hook.session)
        with hook.session.record.writing():
            stored = store_steps(hook.session, news)
            update_summary(hook.session, stored)
            write_scratchpad(hook)
    answer(hook)


def write_scratchpad(hook: Hook) -> None:
    session = hook.session
    turn_end.note_reply(session, hook.event.last_reply)
    sections = None
    if hook.wants("scratchpad"):
        with hook.part("scratchpad"):
            branches.mark(session)
            sections = branches.publish(session, session.summary)
    with hook.part("listing"):
        listing.keep(session, hook.slots, sections)


def answer(hook: Hook) -> None:
    session = hook.session
    event = hook.event
    if hook.wants("budget"):
        with hook.part("budget"):
            current = budget.of_session(session, hook.slots)
            if menus.is_near(hook.slots, current) and turn_end.await_reply(session, event.last_reply):
                current = budget.of_session(session, hook.slots)
            hook.tell_user(menus.menu(session, hook.slots, current))
    if hook.wants("scratchpad") and hook.slots["scratchpad_mode"] == "enforce" and not event.continued:
        with hook.part("scratchpad"):
            hook.reply.keep_going = turn_end.rewrite_request(session)
    with hook.part("rules"):
        turn_rules.require_at_stop(session, event, hook.reply, only_global=not hook.wants("rules"))
    if hook.wants("learn"):
        hook.tell_user(watch.after_turn(session))


if __name__ == "__main__":
    main("stop", handle)
