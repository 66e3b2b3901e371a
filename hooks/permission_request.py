#!/usr/bin/env python3
"""PermissionRequest: note that the session waits, on a host whose own files do not show it.

It must print nothing, since a host takes the output for the user's answer.
"""

from harness.hooks.run import Hook, main


def handle(hook: Hook) -> None:
    hook.session.note_permission_dialog()


if __name__ == "__main__":
    main("permission-request", handle)
