"""Token figures and the labels that say how each was obtained."""

REAL = "REAL"
ESTIMATED = "ESTIMATED"
COARSE = "COARSE"

_AVERAGE_CALL = {"search": 750, "list": 3000, "help": 800}
_OTHER_CALL = 600


def from_characters(characters: int) -> int:
    """Estimate four characters to a token, rounded up."""
    return (characters + 3) // 4


def from_calls(acts: list[str]) -> int:
    """Estimate what calls cost whose results were not seen, by what each does."""
    return sum(_AVERAGE_CALL.get(act, _OTHER_CALL) for act in acts)


def upper_estimate(text: str) -> float:
    """Estimate high, for caps that must also hold for paths and for Chinese, at over a token a character."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 3.6 + (len(text) - plain) * 1.5
