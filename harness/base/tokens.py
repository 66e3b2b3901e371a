"""Token figures and the labels that say how each was obtained."""

REAL = "REAL"
ESTIMATED = "ESTIMATED"
COARSE = "COARSE"

_AVERAGE_CALL = {"search": 750, "list": 3000, "help": 800}


def from_characters(characters: int) -> int:
    return -(-characters // 4)


def from_calls(acts: list[str]) -> int:
    return sum(_AVERAGE_CALL.get(act, 600) for act in acts)


def upper_estimate(text: str) -> float:
    """For caps, which must also hold for paths and for Chinese, where a character can cost more than a token."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 3.6 + (len(text) - plain) * 1.5
