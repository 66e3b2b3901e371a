#!/usr/bin/env python3
"""PostToolUse: format the files that were just edited."""

from harness.hooks.run import Hook, main


def handle(hook: Hook) -> None:
    if hook.slots["format_on_edit"] and hook.event.edits:
        from harness.guard import formatters

        hook.tell_user(formatters.format_files(hook.session, hook.event.edits))


if __name__ == "__main__":
    main("post-tool-use", handle)
