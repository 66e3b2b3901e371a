#!/usr/bin/env python3
"""UserPromptSubmit: open the turn, and tell the model of the budget and of notes that match the prompt."""

from harness.hooks.run import Hook, main
from harness.learn import before_prompt, offer_to_keep
from harness.project import is_wired_globally
from harness.session import budget, notices, turns
from harness.session.catch_up import catch_up


def handle(hook: Hook) -> None:
    session = hook.session
    event = hook.event
    if event.agent or not event.prompt:
        return
    last_turn = session.turn
    with hook.part("catch up"):  # Stop does not fire after an interrupt or a refusal
        catch_up(session)
    if hook.wants("learn"):
        with hook.part("signals"):
            before_prompt(session)
        with hook.part("offer of a standing instruction"):
            hook.tell_model(offer_to_keep(session, event.prompt))
    with hook.part("turn"):
        turns.begin(session, event)
    if event.typed_skills and is_wired_globally():
        from harness.hooks import _user_level

        with hook.part("skills"):
            hook.tell_model(_user_level.typed_skills(hook.project, event))
    if hook.wants("budget"):
        with hook.part("budget"):
            hook.tell_model(notices.advisory(session, hook.slots, budget.of_session(session, hook.slots)))
            hook.tell_model(notices.offered(session, last_turn["offered"], last_turn["offered_in"]))
    if hook.wants("hints"):
        hook.tell_model(notices.hints_for_prompt(session, hook.slots, event.prompt))


if __name__ == "__main__":
    main("user-prompt-submit", handle)
