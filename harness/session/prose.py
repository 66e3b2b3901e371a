"""Sentences and words, in English and in scripts that are written without spaces."""

from collections.abc import Callable

from harness.base import tokens

QUESTION_MARKS = ("?", "？")
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_SEPARATORS |= dict.fromkeys(map(ord, "，。！？：；、（）“”‘’—…→"), " ")
_BREAKS = (("? ", "?\n"), ("! ", "!\n"), (". ", ".\n"), ("。", "。\n"), ("？", "？\n"), ("！", "！\n"))
_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "etc.")


def words_of(text: str) -> list[str]:
    """Return the lower-case words. A run of Chinese is one word."""
    return text.lower().translate(_SEPARATORS).split()


def spaced(words: list[str]) -> str:
    """Return them with a space on both sides of each, so that a phrase can be looked for by whole words."""
    return f" {' '.join(words)} "


def is_wide(word: str) -> bool:
    return not word.isascii() and max(word) >= "\u2e80"


def length_in_words(text: str) -> float:
    """Return the number of words, at two characters each in Chinese."""
    return sum(len(word) / 2 if is_wide(word) else 1 for word in words_of(text))


def sentences_of(line: str) -> list[str]:
    for end, broken in _BREAKS:
        line = line.replace(end, broken)
    sentences: list[str] = []
    for piece in filter(None, map(str.strip, line.split("\n"))):
        if sentences and (sentences[-1].endswith(_ABBREVIATIONS) or sentences[-1][:-1].isdigit()):
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences


def clipped(text: str, allowance: float) -> str:
    """Return the start of the text, within so many tokens and without half a word."""
    if tokens.upper_estimate(text) <= allowance:
        return text
    end = min(len(text), int(allowance * 3.6))
    while end and tokens.upper_estimate(f"{text[:end]}…") > allowance:
        end -= max(end // 20, 1)
    space = text.rfind(" ", end * 3 // 4, end + 1)
    return text[: space if space > 0 else end].rstrip(" ,;:") + "…"


def abridged(text: str, allowance: float, matters: Callable[[str], bool]) -> str:
    """Return the first sentence, then those that matter, then the others, as far as they fit, in their own order."""
    if tokens.upper_estimate(text) <= allowance:
        return text
    sentences = sentences_of(text)
    if len(sentences) == 1:  # the request may stand at either end
        end = clipped(text[::-1], allowance * 0.25)[::-1]
        return f"{clipped(text, allowance * 0.7)} {end.removeprefix('…')}"
    wanted = [at for at, sentence in enumerate(sentences) if at and matters(sentence)]
    kept = {0: clipped(sentences[0], allowance * 0.6 if wanted else allowance)}
    for at in dict.fromkeys([*wanted[:1], *reversed(wanted), *range(1, len(sentences))]):
        room = allowance - sum(tokens.upper_estimate(sentence) + 2 for sentence in kept.values())
        if room < 10:
            break
        kept[at] = clipped(sentences[at], room)
    pieces: list[str] = []
    for at, sentence in sorted(kept.items()):
        if at and at - 1 not in kept and not pieces[-1].endswith("…"):
            pieces.append("…")
        pieces.append(sentence)
    return " ".join(pieces)
