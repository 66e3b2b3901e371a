"""The `apply_patch` format, which an agent uses as a tool and from the shell."""

_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def patched_files(patch: str) -> list[str]:
    """Return the paths that a patch adds, changes, deletes or moves to."""
    headers = (line.strip() for line in patch.split("\n") if line.startswith(_HEADERS))
    return [line.partition(": ")[2] for line in headers]
