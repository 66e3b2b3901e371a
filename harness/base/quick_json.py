"""JSON through the C scanner and encoder that the `json` package itself uses, without that package's import of `re`."""

from __future__ import annotations

from _json import encode_basestring, make_encoder, make_scanner

from harness.base.deferred import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = True
    object_hook = None
    object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = float


_scan = make_scanner(_Options())  # type: ignore[arg-type]


def loads(text: str) -> Any:
    """Return what `json.loads` does. It is left to that to raise, since the scanner cannot word an error alone."""
    bare = text.strip(" \t\r\n")
    try:
        value, end = _scan(bare, 0)
    except (StopIteration, SystemError):
        return json.loads(text)
    return value if end == len(bare) else json.loads(text)


def dumps(value: object) -> str:
    """Return one line with no spaces, and with other scripts unescaped."""
    encode = make_encoder({}, _refuse, encode_basestring, None, ":", ",", False, False, True)
    return "".join(encode(value, 0))


def _refuse(value: object) -> object:
    raise TypeError(f"A {type(value).__name__} cannot be stored as JSON.")
