"""Choosing what to show of a passage, and finding the words to mark in it."""

import re
from collections.abc import Iterable, Iterator

from harness.base import clock, one_line, printable
from harness.history import reading, terms
from harness.memory import entries, words

Span = tuple[int, int]

_STARTS = re.compile(r"\n+|(?<=[.?!]) +|(?<=[。？！])")
_ELLIPSIS = "…"
_FAILED = "Failed: "
_LONGEST_COMMAND = 200
_LONGEST_LEAD_IN = 16
_LEAD = 0.25  # of the width, at most, before the first match
TITLE_LENGTH = 70


def window(passage: str, following: str, width: int, weights: dict[str, float], phrases: list[re.Pattern[str]]) -> str:
    """Return at most `width` characters from where the passage's matches are, running on into what follows."""
    following = following.removeprefix(reading.label_at(passage, len(passage)))
    text = f"{passage}\n{following}".strip()
    if len(text) <= width:
        return text
    start = _best_start(passage, width, _matches(passage, weights, phrases), latest=len(text) - width)
    lead_in = _lead_in(text, start)
    if lead_in.startswith(_FAILED):  # an error says little without its command
        command = f"\n{text[:start]}".rpartition(f"\n{_FAILED}")[2].partition("\n")[0]
        lead_in = f"{_FAILED}{one_line(command, _LONGEST_COMMAND)}\n{_ELLIPSIS}"
    return _cut(lead_in + text[start:], width)


def marks(text: str, weights: dict[str, float], phrases: list[re.Pattern[str]]) -> list[Span]:
    """Return where the text has the terms and the phrases, in order and without overlaps."""
    merged: list[Span] = []
    for start, end in sorted(span for span, _, _ in _matches(text, weights, phrases)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def with_marks(text: str, spans: Iterable[Span], pair: str, *others: tuple[int, str]) -> str:
    """Return the text, printable, with a pair of characters round each span, and `others` at their places."""
    places = [*others, *(placed for span in spans for placed in zip(span, pair, strict=True))]
    pieces = []
    done = 0
    for place, mark in sorted(places, key=lambda placed: placed[0]):
        pieces += [printable(text[done:place]), mark]
        done = place
    return "".join([*pieces, printable(text[done:])])


def narrowed(text: str, spans: list[Span], width: int) -> tuple[str, list[Span]]:
    """Return at most `width` characters of an excerpt, with its first mark in sight, and the marks that are left."""
    if len(text) <= width:
        return text, spans
    first = spans[0][0] if spans else 0
    start = first - int(width * _LEAD) if first > width // 2 else 0
    lead_in = _lead_in(text, start) if start else ""
    shorter = _cut(lead_in + text[start:], width)
    shift = start - len(lead_in)
    return shorter, [(start - shift, end - shift) for start, end in spans if end - shift < len(shorter)]


def _lead_in(text: str, start: int) -> str:
    """Return what stands for the text before `start`, and says who is speaking."""
    label = reading.label_at(text, start)
    return "" if text.startswith(label, start) else label + _ELLIPSIS


def _matches(text: str, weights: dict[str, float], phrases: list[re.Pattern[str]]) -> list[tuple[Span, str, float]]:
    """Return the place, the name and the worth of each match. A phrase outweighs all else."""
    found = [(span, term, weights[term]) for span, term in _placed_terms(text) if term in weights]
    most = sum(weights.values()) + 1
    for phrase in phrases:
        found += [(match.span(), phrase.pattern, most) for match in phrase.finditer(text)]
    return found


def _placed_terms(text: str) -> Iterator[tuple[Span, str]]:
    for match in terms.WORD.finditer(text):
        is_unspaced = not match[0].isascii() and any(map(words.is_wide, match[0]))
        for term in terms.of_word(match[0]):
            at = match[0].lower().find(term) if is_unspaced else -1
            yield match.span() if at < 0 else (match.start() + at, match.start() + at + len(term)), term


def _best_start(passage: str, width: int, matches: list[tuple[Span, str, float]], latest: int) -> int:
    """Return the last start of a sentence from which the matches are still seen, since answers follow them."""
    sentences = [0, *(match.end() for match in _STARTS.finditer(passage))]
    leads = [start - int(width * _LEAD) for (start, _), _, _ in matches]
    near = [max(passage.rfind(" ", 0, at) + 1, at - 20) for at in leads if at > 0]
    worth = {}
    for start in (*sentences, *near):
        end = start + width - _LONGEST_LEAD_IN
        worth[start] = sum({name: each for span, name, each in matches if start <= span[0] and span[1] <= end}.values())
    enough = 0.85 * max(worth.values())
    good = [start for start in sentences if worth[start] >= enough] or [max(worth, key=worth.__getitem__)]
    full = [start for start in good if start <= latest]
    return max(full) if full else min(good)


def _cut(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    end = text.rfind(" ", max(width - 40, 1), width)
    return text[: end if end > 0 else width - 1].rstrip() + _ELLIPSIS


# Passages as an agent is shown them: dated, and quoted so that no line of one passes for ours or the user's.


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in printable(text).splitlines() if line.strip())


def heading(passage: reading.Place, title: str) -> str:
    facts = f"date={clock.to_the_day(passage['ts'])} session={passage['session']} turn={passage['turn']}"
    return f"[{passage['id']}] {facts} title={entries.quoted(title, TITLE_LENGTH)}"


def quoted_block(passage: reading.Stretch, title: str) -> str:
    return f"{heading(passage, title)}\n{quoted(passage['text'])}"
