"""Making outside text safe to show, to cut and to use as a name."""

_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
_PRIME = 0xD6E8FEB86659FDB7
_JOINERS = "\u200c\u200d"  # parts of emoji and of Persian words


def printable(text: str) -> str:
    """Without control codes. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" or c in _JOINERS else " " * c.isspace() for c in text)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(text.split())
    if limit is not None:
        line = line[: limit * 4]
    line = printable(line)
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def both_ends(line: str, limit: int) -> str:
    return line if len(line) <= limit else f"{line[: limit * 3 // 5]}…{line[len(line) - limit * 2 // 5 + 1 :]}"


def fingerprint(data: bytes | str) -> str:
    """Sixteen stable hex digits that tell contents apart. Not for secrets; hashlib is too slow to import."""
    if isinstance(data, str):
        data = data.encode(errors="backslashreplace")
    return f"{int.from_bytes(b'1' + data + bytes(16)) % _PRIME:016x}"


def is_plain_name(name: str) -> bool:
    return 0 < len(name) <= 100 and name[0] not in ".-" and _NAME_CHARACTERS.issuperset(name)


def safe_name(name: str) -> str:
    """An id from outside as one harmless path component. Different ids stay different."""
    return name if is_plain_name(name) else "x" + fingerprint(name)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
