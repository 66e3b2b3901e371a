#!/usr/bin/env python3
"""PreCompact: write a snapshot. It prints nothing, since output would enter the summary request."""

from harness.hooks.run import Hook, main
from harness.session import branches, listing, snapshots
from harness.session.catch_up import catch_up


def handle(hook: Hook) -> None:
    if hook.event.agent:
        return
    summary = catch_up(hook.session)
    hook.session.announce_compaction()
    if hook.wants("scratchpad"):
        with hook.part("scratchpad"):
            listing.keep(hook.session, hook.slots, branches.publish(hook.session))
    if hook.wants("snapshots"):
        snapshots.write_automatic(hook.session, summary, hook.slots, "auto-precompaction")


if __name__ == "__main__":
    main("pre-compact", handle)
