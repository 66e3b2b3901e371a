"""What every package uses: errors, shapes, text that is safe to show, and token figures."""

from typing import Any, Literal, TypeVar, cast, get_args, get_origin, is_typeddict

Shape = TypeVar("Shape")
Json = dict[str, Any]
"""Rows from outside, such as a host's, before they are given a shape."""
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
_PRIME = 0xD6E8FEB86659FDB7
_JOINERS = "\u200c\u200d"  # parts of emoji and of Persian words
BOM = "\ufeff"
REAL = "REAL"
ESTIMATED = "ESTIMATED"
COARSE = "COARSE"

_AVERAGE_CALL = {"search": 750, "list": 3000, "help": 800}
_OTHER_CALL = 600


# Expected failures. Their message names the cause and the way out.


class HarnessError(Exception):
    """A refusal or a failed check."""

    exit_code = 1


class UsageError(HarnessError):
    """A wrong call."""

    exit_code = 2


# A TypedDict is the one place that names its fields. Their empty values follow from their types.


def filled(shape: type[Shape], stored: object = None) -> Shape:
    """Return what is stored as that TypedDict. Unknown keys are kept, and an item that does not fit its list is not.

    A field that is missing or of the wrong type is empty: None if it may be, and of a choice the first.
    """
    return cast(Shape, _filled(shape, stored))


def _filled(kind: Any, stored: object) -> object:
    if kind is Any or type(stored) is kind:
        return stored
    table = stored if isinstance(stored, dict) else {}
    if is_typeddict(kind):
        return table | {name: _filled(field, table.get(name)) for name, field in kind.__annotations__.items()}
    origin = get_origin(kind)
    if origin is None:
        return kind()
    inner = get_args(kind)
    if origin is list:
        return [item for item in stored if _filled(inner[0], item) == item] if isinstance(stored, list) else []
    if origin is dict:
        return {key: item for key, item in table.items() if _filled(inner[1], item) == item}
    if origin is Literal:
        return stored if stored in inner else inner[0]
    return stored if _filled(inner[0], stored) == stored else None  # as in `int | None`


# Making outside text safe to show, to cut and to use as a name.


def printable(text: str) -> str:
    """Return the text without control codes. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable() or character in "\n\t" or character in _JOINERS:
        return character
    return " " if character.isspace() else ""


def one_line(text: str, limit: int | None = None) -> str:
    """Return the text as one printable line, cut with an ellipsis if it is longer than `limit`."""
    line = " ".join(text.split())
    if limit is None:
        return printable(line)
    line = printable(line[: limit * 4])  # with room for control codes, which drop out
    if len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def both_ends(line: str, limit: int) -> str:
    """Return the line, cut in the middle if it is longer than `limit`."""
    if len(line) <= limit:
        return line
    head_length = limit * 3 // 5
    tail_length = limit * 2 // 5 - 1
    return f"{line[:head_length]}…{line[len(line) - tail_length :]}"


def fingerprint(data: bytes | str) -> str:
    """Return sixteen stable hex digits that tell contents apart. Not for secrets; hashlib is too slow to import."""
    if isinstance(data, str):
        data = data.encode(errors="backslashreplace")
    number = int.from_bytes(b"1" + data + bytes(16))
    return f"{number % _PRIME:016x}"


def is_plain_name(name: str) -> bool:
    return 0 < len(name) <= 100 and name[0] not in ".-" and _NAME_CHARACTERS.issuperset(name)


def safe_name(name: str) -> str:
    """Return an id from outside as one harmless path component. Different ids stay different."""
    return name if is_plain_name(name) else "x" + fingerprint(name)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return the number with its noun, such as "1 file" or "1,200 files"."""
    if number == 1:
        return f"{number} {noun}"
    return f"{number:,} {plural or noun + 's'}"


# Line ends, which stay as a person saved them.


def with_lf(text: str) -> str:
    """Return the text without a BOM, and with LF line ends."""
    return text.removeprefix(BOM).replace("\r\n", "\n")


def with_line_ends_of(model: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in model else text


def with_last_line_ended(text: str) -> str:
    return text + "\n" if text and not text.endswith("\n") else text


# Token figures and the labels that say how each was obtained.


def tokens_of_characters(characters: int) -> int:
    """Estimate four characters to a token, rounded up."""
    return (characters + 3) // 4


def tokens_of_calls(acts: list[str]) -> int:
    """Estimate what calls cost whose results were not seen, by what each does."""
    return sum(_AVERAGE_CALL.get(act, _OTHER_CALL) for act in acts)


def tokens_at_most(text: str) -> float:
    """Estimate high, for caps that must also hold for paths and for Chinese, at over a token a character."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 3.6 + (len(text) - plain) * 1.5
