"""Giving a clone its id and its folder outside the project, and telling that folder when the clone has moved."""

import os

from harness.base import files
from harness.base.errors import HarnessError
from harness.base.locks import locked
from harness.project import clone

_PATIENCE = 2.0  # the hooks of a first session may all come at once


def claim(shelf: str, folders: str, provisional: str) -> None:
    """Make the folder of the clone's id, out of the `provisional` one if there is one."""
    refuse_link(shelf)
    with locked(f"{folders}/.lock", _PATIENCE):
        clone_id = clone.own_id(shelf, folders) or _new_id(shelf)
        folder = f"{folders}/{clone_id}"
        if os.path.isdir(provisional) and not os.path.exists(folder):
            os.rename(provisional, folder)
        # Last, so that until the folder is whole every other process waits for the lock.
        files.replace(f"{folder}/{clone.OWNER}", os.fsencode(shelf))


def refuse_link(shelf: str) -> None:
    if os.path.islink(shelf):
        raise HarnessError(f"{shelf} is a symlink, which harness does not write through. Make it a folder.")


def _new_id(shelf: str) -> str:
    clone_id = os.urandom(clone.ID_LENGTH // 2).hex()
    files.replace(f"{shelf}/id", f"{clone_id}\n".encode(), files.SHARED, durable=True)
    return clone_id
