#!/usr/bin/env python3
"""SessionEnd: write a snapshot if the session has changed something since its last one."""

from harness.hooks.run import Hook, main
from harness.learn import watch
from harness.session import branches, lasting, notes, scratchpad
from harness.session.catch_up import catch_up


def handle(hook: Hook) -> None:
    session = hook.session
    if hook.event.agent:
        return
    session.mark_ended()
    summary = catch_up(session, seconds=0.4)
    sections = None
    if hook.wants("scratchpad"):
        with hook.part("scratchpad"):
            sections = scratchpad.sections(session, summary)
            branches.save_sections(session, sections)
    if hook.wants("history"):
        with hook.part("lasting row"):
            lasting.keep(session, summary, hook.slots, sections)
    last_change = max(summary["edit_ts"], notes.last_written(session))
    if hook.wants("snapshots") and last_change > session.last_snapshot:
        from harness.session import snapshots

        with hook.part("snapshot"):
            snapshots.write_automatic(session, summary, hook.slots, "auto-session-end")
    if hook.wants("learn"):
        watch.before_prompt(session)
    if hook.wants("history"):
        from harness.history import indexing

        with hook.part("search index"):  # a search from a sandbox cannot save it
            indexing.prepare(session.project, seconds=0.3)


if __name__ == "__main__":
    main("session-end", handle)
