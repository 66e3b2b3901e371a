#!/usr/bin/env python3
"""UserPromptSubmit: open the turn, and tell the model of the budget and of notes that match the prompt."""

from harness.base import clock
from harness.hooks.run import Hook, main
from harness.hosts.parsing import prompt_step
from harness.learn import watch
from harness.session import branches, budget, hinting, menus
from harness.session.catch_up import catch_up, feed


def handle(hook: Hook) -> None:
    session, event = hook.session, hook.event
    if event.agent or not event.prompt:
        return
    last_turn = session.read("turn")
    with hook.part("catch up"):  # Stop does not fire after an interrupt or a refusal
        catch_up(session)
    if hook.wants("learn"):
        with hook.part("signals"):
            watch.before_prompt(session)
    with hook.part("turn"):
        step, now = prompt_step(event.prompt), clock.now()
        turn = {"ts": now, "prompt": step["text"], "prompts_before": session.summary.get("prompts")}
        session.write("turn", turn | {"recall_typed": "recall" in event.typed_skills})
        if not session.transcript:
            feed(session, step | {"ts": now})
        branches.mark(session)
    if hook.wants("budget"):
        with hook.part("budget"):
            hook.tell_model(menus.advisory(session, hook.slots, budget.of_session(session, hook.slots)))
            hook.tell_model(menus.offered(session, last_turn))
    if hook.wants("hints"):
        hook.tell_model(hinting.for_prompt(session, hook.slots, event.prompt))


if __name__ == "__main__":
    main("user-prompt-submit", handle)
