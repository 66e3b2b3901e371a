"""Filters that the templates put values through."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape

from harness.base import clock
from harness.base.text import counted, printable
from harness.memory import entries
from harness.session import telling


def visible(value: object) -> object:
    """Drop control codes and halves of characters, which could reorder the page's text or not be sent at all."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value


def marked(text: str, marks: Sequence[tuple[int, int]]) -> Markup:
    """Return the text, escaped, with those stretches highlighted."""
    pieces = []
    done = 0
    for start, end in marks:
        pieces.append(Markup("{}<mark>{}</mark>").format(printable(text[done:start]), printable(text[start:end])))
        done = end
    return Markup().join([*pieces, printable(text[done:])])


def with_code(message: str) -> Markup:
    """Return one of our own messages, escaped, with what it puts in backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def without_blank_lines(text: Markup) -> Markup:
    return Markup("\n").join(line for line in text.split("\n") if line.strip())


def short_id(session_id: str) -> str:
    """Return the end of the id, since ids that hold a time all start alike."""
    return session_id[-8:]


FILTERS = {
    "counted": counted,
    "host_title": telling.host_title,
    "marked": marked,
    "marks": entries.marks,
    "number": "{:,}".format,
    "period": telling.period,
    "short_count": telling.short_count,
    "short_id": short_id,
    "spent": telling.spent_in_words,
    "when": clock.to_the_minute,
    "with_code": with_code,
    "without_blank_lines": without_blank_lines,
}
