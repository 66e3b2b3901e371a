"""Turning prose, paths and Chinese into the terms that search and hints compare."""

import os
import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from harness.base import files

_LISTS = files.read_text(f"{os.path.dirname(__file__)}/words.txt").split("\n\n")  # each below a line that explains it
_STOP, _EMPTY, _COMMON, _CHINESE_COMMON = (each[each.index("\n") :].replace("\n", " ") for each in _LISTS)
STOP_WORDS = frozenset(_STOP.split())
ACCENTS = "\u0300-\u036f"  # as a pattern's range; not the marks that make another letter in Japanese or Hindi
SHORT_HASH = 7  # the fewest digits that git prints
_STEMMER = snowballstemmer.stemmer("english")  # it takes the compiled PyStemmer where that is installed
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}


def is_wide(character: str) -> bool:
    """Return whether the character is of a script that is written without spaces."""
    return "\u2e80" <= character <= "\ud7af" or "\uf900" <= character <= "\ufaff"


def is_hash(word: str) -> bool:
    """Return whether the word looks like a commit's hash, whole or cut short."""
    return SHORT_HASH <= len(word) <= 64 and not word.strip("0123456789abcdef")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(f"[{ACCENTS}]", "", unicodedata.normalize("NFD", text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return what a word's forms share: `retry`, `retries` and `retrying` give `retri`."""
    return str(_STEMMER.stemWord(word)) if word.isalpha() else word


def split(text: str) -> list[str]:
    """Return the lower-case words, without accents. A run of Chinese gives each pair of neighbours."""
    found = []
    for word in without_accents(text).lower().translate(_SEPARATORS).split():
        if word.isascii():
            found.append(word)
            continue
        found += _runs(word, wide=False)
        for run in _runs(word, wide=True):
            found += [run[at : at + 2] for at in range(len(run) - 1)] or [run]
    return found


def _runs(word: str, *, wide: bool) -> list[str]:
    return "".join(c if c.isalnum() and is_wide(c) == wide else " " for c in word).split()


def terms(text: str) -> list[str]:
    """Return the distinct stems, without the words that say nothing."""
    return list(dict.fromkeys(stem(word) for word in split(text) if word not in STOP_WORDS))


def telling_weight(term: str) -> float:
    """Return how much a shared stem says about which note is meant: `webhook` 1, `account` less, `file` little."""
    if not term.isascii():
        return 0.25 if term in _CHINESE_COMMON else 0.6  # pairs overlap, so a word gives several
    if len(term) == 1 or term.isdigit() or _is_in(_EMPTY, term):
        return 0.2
    return 0.55 if _is_in(_COMMON, term) else 1.0


def _is_in(listing: str, term: str) -> bool:
    # Stemming just the words that start alike spares every prompt from stemming them all.
    start = term[:-1] or term  # a stem's last letter may not be its word's
    rests = listing.split(f" {start}")[1:]
    return any(stem(start + rest.partition(" ")[0]) == term for rest in rests)
