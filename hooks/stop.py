#!/usr/bin/env python3
"""Stop: fold the turn into scratchpad, audit log and signals, and show the budget menu."""

from harness.guard import turn_rules
from harness.hooks.run import Hook, main
from harness.learn import watch
from harness.session import branches, budget, lasting, menus, turn_end


def handle(hook: Hook) -> None:
    session = hook.session
    event = hook.event
    if event.agent:
        return
    summary = turn_end.fold(session, event.last_reply)
    if hook.wants("budget"):
        with hook.part("budget"):
            current = budget.of_session(session, hook.slots)
            if menus.is_near(hook.slots, current) and turn_end.await_reply(session, event.last_reply):
                current = budget.of_session(session, hook.slots)
            hook.tell_user(menus.menu(session, hook.slots, current))
    sections = None
    if hook.wants("scratchpad"):
        with hook.part("scratchpad"):
            branches.mark(session)
            sections = branches.publish(session, summary)
            if hook.slots["scratchpad_mode"] == "enforce" and not event.continued:
                hook.reply.keep_going = turn_end.rewrite_request(session)
    with hook.part("rules"):
        turn_rules.require_at_stop(session, event, hook.reply, only_global=not hook.wants("rules"))
    if hook.wants("history"):
        with hook.part("lasting row"):
            lasting.keep(session, summary, hook.slots, sections)
    if hook.wants("learn"):
        hook.tell_user(watch.after_turn(session))


if __name__ == "__main__":
    main("stop", handle)
