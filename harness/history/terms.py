"""The terms by which history is indexed, and the question that is asked in them."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from harness.base import files
from harness.memory import words

WORD = re.compile(rf"[\w{words.ACCENTS}]+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_REQUEST = re.compile(r"([\w.-]+)/(?:pull|-/merge_requests)/(\d+)")
_LONGEST_WORD = 100
Idea = dict[str, float]
"""Terms that mean one thing, and the weight of each. A passage counts its best one only."""

_SYNONYMS = f"{os.path.dirname(__file__)}/synonyms.txt"
_QUOTED = re.compile(r'["“„]([^"“”„]+)["”“]')
_MOST_WORDS = 60
_FEWEST_WORDS_OF_A_QUESTION = 3  # fewer are taken at their word
_PART_WEIGHT = 0.6
_SYNONYM_WEIGHT = 0.7
_MAKER_WEIGHT = 10.0  # the session that made a commit comes before all that speak of it


def of_text(text: str) -> list[str]:
    """Return the terms in order, with their repeats."""
    return [term for word in WORD.findall(text) for term in of_word(word)]


@lru_cache(maxsize=50_000)
def of_word(word: str) -> tuple[str, ...]:
    """Return `readfil`, `read` and `file` for `readFile` or `READ_FILE`, and nothing for a word such as `the`."""
    word = words.without_accents(word)
    if not word.isascii():
        return tuple(words.terms(word))
    word = word[:_LONGEST_WORD]
    spellings = [word.replace("_", "").lower()]
    parts = _PART.findall(word)
    if len(parts) > 1 and not words.is_hash(word):
        spellings += map(str.lower, parts)
    return tuple(words.stem(each) for each in spellings if each and each not in words.STOP_WORDS)


def of_makers(text: str) -> list[str]:
    """Return, for each commit and pull request in the text, a term that only the passage that made it has."""
    commits = [word[: words.SHORT_HASH] for word in WORD.findall(text.lower()) if words.is_hash(word)]
    requests = [f"{repository}§{number}" for repository, number in _REQUEST.findall(text.lower())]
    return ["§" + re.sub("[._-]", "", name) for name in commits + requests]  # the index would split at these


class Question:
    """What a query asks for: its words, other words for them, and its quoted phrases."""

    def __init__(self, query: str, *, with_phrases: bool = True) -> None:
        query = unicodedata.normalize("NFC", query)
        self._typed = WORD.findall(query)
        self.words = list(dict.fromkeys(filter(None, map(_alternatives, self._typed))))[:_MOST_WORDS]
        self.terms = list(dict.fromkeys(term for word in self.words for way in word for term in way))
        self.phrases = [phrase.strip() for phrase in _QUOTED.findall(query) if phrase.strip() and with_phrases]
        self.unquoted = list(filter(of_word, WORD.findall(_QUOTED.sub(" ", query))))[:_MOST_WORDS]
        self._makers = of_makers(query)[:_MOST_WORDS]
        if not self.words and not self.phrases and self._typed:  # only words that the index leaves out
            self.phrases = [query.strip()]
        self.patterns = [_pattern_of(phrase) for phrase in self.phrases]

    def is_met_in(self, text: str) -> bool:
        return self.is_met_by(set(of_text(text)))

    def is_met_by(self, present: set[str]) -> bool:
        return self.words_met_by(present) == len(self.words)

    def words_met_by(self, present: set[str]) -> int:
        """Return how many of the words these terms hold, whole or in all their parts."""
        return sum(any(present.issuperset(way) for way in word) for word in self.words)

    def to_mark(self, found: Iterable[str]) -> set[str]:
        """Return which of the terms that were found to point out: not a name's parts, if the name itself was."""
        if self.phrases and not self.unquoted:
            return set()
        marked = set(found)
        wholes = {term for word in self.words for term in word[0]}
        parts = {term for whole, *rest in self.words if marked.issuperset(whole) for way in rest for term in way}
        return marked - (parts - wholes)

    def pairs(self) -> list[tuple[str, str]]:
        """Return the terms that follow one another."""
        in_order = [term for word in self._typed[:_MOST_WORDS] for term in of_word(word)]
        return list(dict.fromkeys(pairwise(in_order)))

    def ideas(self) -> list[Idea]:
        """Return one idea for each term, and one for each expression that has a word of its own."""
        found = {term: {term: _PART_WEIGHT} for term in self.terms}
        for word in self.words:
            found |= {term: {term: 1.0} for term in word[0]}
        if len(self.words) >= _FEWEST_WORDS_OF_A_QUESTION:
            for said, other in self._synonyms():
                if other not in self.terms:
                    found.setdefault(said, {})[other] = _SYNONYM_WEIGHT
        return [*found.values(), *({term: _MAKER_WEIGHT} for term in self._makers)]

    def _synonyms(self) -> Iterator[tuple[str, str]]:
        """Yield each word or expression of the question with each single word for the same thing, as stems."""
        asked = f" {_stems(' '.join(self._typed).lower())} "
        for line in files.read_text(_SYNONYMS).splitlines():
            group = [] if line.startswith("#") else [_stems(entry) for entry in line.split(", ")]
            for said in group:
                if f" {said} " in asked:
                    yield from ((said, other) for other in group if " " not in other)


def _pattern_of(phrase: str) -> re.Pattern[str]:
    """Return what finds the phrase as whole words, in either case and across line ends."""
    body = r"\s+".join(map(re.escape, phrase.split()))
    start = r"(?<![a-z0-9])" if phrase[0].isascii() and phrase[0].isalnum() else ""
    end = r"(?![a-z0-9])" if phrase[-1].isascii() and phrase[-1].isalnum() else ""
    return re.compile(start + body + end, re.IGNORECASE)


def _alternatives(word: str) -> tuple[tuple[str, ...], ...]:
    """Return the sets of terms of which each finds the word: a name whole or all its parts, a hash cut anywhere."""
    found = of_word(word)
    if words.is_hash(word.lower()) and not word.isdigit():
        return found, *((word[:end].lower(),) for end in range(words.SHORT_HASH, len(word)))
    if len(found) > 1 and words.without_accents(word).isascii():
        return found[:1], found[1:]
    return (found,) if found else ()


def _stems(text: str) -> str:
    return " ".join(map(words.stem, text.split()))
