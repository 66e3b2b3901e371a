"""Finding the words of a question that occur nowhere, and the words that were meant."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from string import ascii_lowercase

from harness.history import terms
from harness.history.index import Index
from harness.history.ranking import completed
from harness.history.terms import Question
from harness.memory import words

_CORRECTABLE = range(5, 40)  # letters. A shorter word is one slip away from too many others
_MOST_CORRECTED = 6
_PASSAGES_TO_SPELL_BY = 20
_LIKENESS_OF_A_FORM = 0.87


class Vocabulary:
    """The words of history, but for those that only the asking session's own context has."""

    def __init__(self, index: Index, asking: tuple[str, str]) -> None:
        self._index = index
        self._own = index.of_session_since(*asking)

    def lacking(self, question: Question) -> list[str]:
        """Return the unquoted words that nothing matches: no form, no completion, no synonym, not all their parts."""
        ideas = [completed(self._index, idea) for idea in question.ideas()]
        present = {term for idea in ideas if any(map(self._has, idea)) for term in idea}
        spaced = [word for word in dict.fromkeys(question.unquoted) if not any(map(words.is_wide, word))]
        return [word for word in spaced if not Question(word).is_met_by(present)]

    def corrections(self, unknown: list[str], of_notes: set[str]) -> dict[str, str]:
        """Return for each word the one that is a slip away, in history or else in the notes, or "" if none is."""
        found = dict.fromkeys(unknown, "")
        for word in unknown[:_MOST_CORRECTED]:
            plain = _plain(word)
            if plain.isalpha() and len(plain) in _CORRECTABLE:
                near = set(_one_slip_from(plain))
                found[word] = self._commonest(plain, near) or min(near & of_notes, default="")
        return found

    def _commonest(self, typed: str, near: set[str]) -> str:
        """Return the word as history spells it. Sharing a stem is not enough: `splitter` is no typo of `split`."""
        stems = sorted(filter(self._has, set(map(words.stem, near))))
        for stem in sorted(stems, key=self._index.frequency, reverse=True):
            passages = filter(None, map(self._index.stretch, islice(self._index.holders(stem), _PASSAGES_TO_SPELL_BY)))
            written = {word for passage in passages for word in terms.WORD.findall(passage["text"])}
            forms: dict[str, str] = {_plain(word): word for word in sorted(written) if stem in terms.of_word(word)}
            if close := sorted(near & forms.keys()) or get_close_matches(typed, forms, cutoff=_LIKENESS_OF_A_FORM):
                return forms[close[0]]
        return ""

    def _has(self, term: str) -> bool:
        return any(address not in self._own for address in self._index.holders(term))


def _plain(word: str) -> str:
    return words.without_accents(word).replace("_", "").lower()


def _one_slip_from(word: str) -> Iterator[str]:
    """Yield the word with a letter dropped, added or replaced, or with two neighbours swapped."""
    for at in range(len(word) + 1):
        start = word[:at]
        rest = word[at:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in {*ascii_lowercase, *word}:
            yield start + letter + rest
            yield start + letter + rest[1:]
