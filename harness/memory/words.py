"""Turning prose, paths and Chinese into the terms that search and hints compare."""

from functools import lru_cache

import snowballstemmer

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could did do does
doing don done for from get got had has have how i if in into is it its just let lets like ll may me more most much
must my need no not now of off on once one only or other our out over please re s same shall she should so some such t
than that the their them then there these they this those to too up us ve very want was we were what when where which
while who why will with would yes you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_STOP_PAIRS = frozenset(
    ("我们", "这个", "那个", "什么", "怎么", "一下", "一个", "可以", "为什", "请帮", "帮我", "是不", "不是")
)
_STEMMER = snowballstemmer.stemmer("english")  # it takes the compiled PyStemmer where that is installed
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}


def is_wide(character: str) -> bool:
    """Return whether the character is of a script that is written without spaces."""
    return "\u2e80" <= character <= "\ud7af" or "\uf900" <= character <= "\ufaff"


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return what a word's forms share: `retry`, `retries` and `retrying` give `retri`."""
    return str(_STEMMER.stemWord(word)) if word.isalpha() else word


def split(text: str) -> list[str]:
    """Return the lower-case words. A run of Chinese gives each pair of neighbours."""
    found = []
    for word in text.lower().translate(_SEPARATORS).split():
        if word.isascii():
            found.append(word)
            continue
        found += _runs(word, wide=False)
        for run in _runs(word, wide=True):
            found += _pairs(run)
    return found


def _runs(word: str, *, wide: bool) -> list[str]:
    return "".join(c if c.isalnum() and is_wide(c) == wide else " " for c in word).split()


def _pairs(run: str) -> list[str]:
    if len(run) == 1:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)]


def terms(text: str) -> list[str]:
    """Return the distinct stems, without the words that say nothing."""
    words = dict.fromkeys(split(text))
    stems = [stem(word) for word in words if word not in STOP_WORDS and word not in _STOP_PAIRS]
    return list(dict.fromkeys(stems))
