#!/usr/bin/env python3
"""SessionStart: tell the model where the work stands, and archive what is due."""

from harness import hosts
from harness.base.locks import HOOK_PATIENCE
from harness.guard import problems_once
from harness.hooks.run import Hook, main
from harness.memory.reader import Memory
from harness.project import is_wired_globally, user_path
from harness.session import opening, upkeep
from harness.store import backup


def handle(hook: Hook) -> None:
    event = hook.event
    if hook.constitution_problem:
        hook.tell_user(f"harness: {hook.constitution_problem} The last good settings apply.")
    if is_wired_globally():
        from harness.hooks import _user_level

        with hook.part("shipped files"):
            hook.tell_user(_user_level.notice_of_shipped_files(hook.project, event.cwd))
    if hook.wants("rules"):
        with hook.part("rules"):
            hook.tell_user(problems_once(hook.session))
    command = "harness"
    with hook.part("PATH"):
        command = hosts.payloads(event.host).expose_command(user_path("bin/harness"))
    memory = None
    with hook.part("memory"):
        memory = Memory(hook.project, hook.slots["archive_after_days"])
    carried = None
    if event.source == "startup":
        with hook.part("continue"):
            carried = opening.take_story(hook.session)
    text, kept = opening.compose(hook.session, hook.slots, memory, event.source, command, carried, event.parent)
    hook.tell_model(text)
    hook.session.note_opening(kept, compacted=event.source == "compact")
    if memory and memory.archive_is_due:
        from harness.memory import writer

        with hook.part("archive"):
            writer.archive_due(memory, HOOK_PATIENCE)
    with hook.part("pruning"):
        upkeep.prune_daily(hook.project)
    backup.save_if_due(hook.project, hook.session.record)


if __name__ == "__main__":
    main("session-start", handle)
