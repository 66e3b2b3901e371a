"""How a person's editor saved a file: its byte order mark, its line ends and its last line."""

BOM = "\ufeff"


def plain(text: str) -> str:
    """Return the text without a BOM, and with LF line ends."""
    return text.removeprefix(BOM).replace("\r\n", "\n")


def with_line_ends_of(model: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in model else text


def with_last_line_ended(text: str) -> str:
    if text and not text.endswith("\n"):
        return text + "\n"
    return text


def trailing_space(text: str) -> str:
    return text[len(text.rstrip()) :]
