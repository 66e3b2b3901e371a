"""Which release this is."""

VERSION = "0.3.0"


def is_newer(version: str, than: str = VERSION) -> bool:
    """Compare two versions such as 0.10.1. Anything else counts as the oldest."""
    return _numbers(version) > _numbers(than)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
