#!/usr/bin/env python3
"""SessionStart: tell the model where the work stands, and archive what is due."""

from harness import hosts
from harness.base import files
from harness.hooks.run import Hook, main
from harness.memory.store import Memory
from harness.project.paths import user_path
from harness.session import opening, upkeep


def handle(hook: Hook) -> None:
    session, source, memory, command = hook.session, hook.event.source, None, "harness"
    if hook.constitution_problem:
        hook.tell_user(f"harness: {hook.constitution_problem} The last good settings apply.")
    with hook.part("PATH"):
        command = hosts.payloads(hook.event.host).expose_command(user_path("bin/harness"))
    with hook.part("memory"):
        memory = Memory(hook.project, hook.slots["archive_after_days"])
    text, kept = opening.compose(session, hook.slots, memory, source, command)
    hook.tell_model(text)
    if source == "compact":
        kept |= {"epoch": session.epoch + 1, "compacted_at_offset": files.size(session.transcript)}
    session.update("context", **kept)
    if session.read("turn").get("ended"):
        session.update("turn", ended=False)
    if memory and memory.archive_is_due:
        from harness.base.locks import HOOK_PATIENCE
        from harness.memory import archive

        with hook.part("archive"):
            archive.move_due(memory, HOOK_PATIENCE)
    upkeep.prune_daily(hook.project)


if __name__ == "__main__":
    main("session-start", handle)
