#!/usr/bin/env python3
"""SessionEnd: write a snapshot if the session has changed something since its last one."""

from harness.hooks.run import Hook, main
from harness.learn import before_prompt
from harness.session import listing, turns
from harness.session.catch_up import catch_up
from harness.store import backup


def handle(hook: Hook) -> None:
    session = hook.session
    if hook.event.agent:
        return
    session.mark_ended()
    summary = catch_up(session, seconds=0.4)
    with hook.part("listing"):
        listing.keep(session, hook.slots)
    last_change = max(summary["edit_ts"], turns.last_note_time(session))
    if hook.wants("snapshots") and last_change > session.row.snapshot_ts:
        from harness.session import snapshots

        with hook.part("snapshot"):
            snapshots.write_automatic(session, summary, hook.slots, "auto-session-end")
    if hook.wants("learn"):
        before_prompt(session)
    with hook.part("backup"):
        backup.save_if_due(session.project, session.record, if_quick=True)
    if hook.wants("history"):
        from harness.history import indexing

        with hook.part("search index"):  # a search from a sandbox cannot save it
            indexing.prepare(session.project, seconds=0.3)


if __name__ == "__main__":
    main("session-end", handle)
