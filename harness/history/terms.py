"""The terms by which history is indexed and asked: stems, and a name both whole and in its parts."""

import re
import unicodedata
from functools import lru_cache

from harness.memory import words

WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_HASH = re.compile(r"[0-9a-f]{7,}")
_LONGEST_WORD = 100


def of_text(text: str) -> list[str]:
    """Return the terms in order, with their repeats."""
    return [term for word in WORD.findall(unicodedata.normalize("NFC", text)) for term in of_word(word)]


@lru_cache(maxsize=50_000)
def of_word(word: str) -> tuple[str, ...]:
    """Return `readfil`, `read` and `file` for `readFile` or `READ_FILE`, and nothing for a word such as `the`."""
    if not word.isascii():
        return tuple(words.terms(word))
    word = word[:_LONGEST_WORD]
    spellings = [word.replace("_", "").lower()]
    parts = _PART.findall(word)
    if len(parts) > 1 and not _HASH.fullmatch(word):
        spellings += map(str.lower, parts)
    return tuple(words.stem(each) for each in spellings if each and each not in words.STOP_WORDS)
