"""Filters that the templates put values through."""

import re
from collections.abc import Mapping, Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from harness.api import browsing
from harness.base import clock, counted, printable
from harness.history.excerpts import Span, with_marks
from harness.memory import entries
from harness.session import telling

_LABELS = {
    "objective": "Objective",
    "last_step": "Last step",
    "next_intent": "Next step",
    "open_problems": "Still open",
    "decisions": "Decided",
    "context": "Context",
    "checkpoint": "Checkpoint",
    "tags": "Tags",
}
_FILE_KEYS = ("files", "files_touched")
_SHOWN_ELSEWHERE = ("id", "ts", "kind", "feature", "details", "session", "host", "branch", "supersedes")
_MARKED = ("always", "global", *entries.LOCAL_KEYS)
_BOOKKEEPING = ("source", "personal", "revised", "marker", "prev_session_id", "checkpoint_stage")
_MAIN_TEXT = ("what", "rule", "path")

_HARMLESS_SCHEMES = ("http://", "https://", "mailto:")
# Characters that no printable text has carry these tags through Markdown.
_TAGS = {"\ufdd0": "<mark>", "\ufdd1": "</mark>", "\ufdd2": '<span id="passage"></span>'}
_MARK, _UNMARK, _ANCHOR = _TAGS
_CARRIER = re.compile("[\ufdd0-\ufdd2]")


class _Renderer(RendererHTML):
    def link_open(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        """Of a link that leads neither to the web nor to mail, such as one to a file, only the words are left."""
        address = str(tokens[at].attrs["href"])
        return f'<a href="{escape(address)}">' if address.lower().startswith(_HARMLESS_SCHEMES) else "<a>"

    def strong_open(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        """`__init__.py` is a name."""
        return "__" if tokens[at].markup == "__" else "<strong>"

    def strong_close(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        return "__" if tokens[at].markup == "__" else "</strong>"


def visible(value: object) -> object:
    """Drop control codes and halves of characters, which could reorder the page's text or not be sent at all."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def marked(text: str, marks: Sequence[Span], anchor: int | None = None) -> Markup:
    """Return the text, escaped, with those stretches highlighted, and the place `#passage` at the anchor."""
    return _with_tags(str(escape(_with_carriers(text, marks, anchor))))


def markdown(text: str, marks: Sequence[Span] = (), anchor: int | None = None, *, inline: bool = False) -> Markup:
    """Return what `marked` does, for a text in Markdown."""
    for address in re.finditer(r"https?://[^\s)]+", text):  # a mark would cut it in two
        marks = [(start, end) for start, end in marks if end <= address.start() or start >= address.end()]
        if anchor is not None and address.start() < anchor < address.end():
            anchor = address.start()
    parser = MarkdownIt("gfm-like", {"html": False, "breaks": True}, renderer_cls=_Renderer).disable("image")
    assert parser.linkify
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # `cart.py` is no address
    render = parser.renderInline if inline else parser.render
    html = render(_with_carriers(text, marks, anchor))
    return _with_tags(re.sub("<[^>]*>", lambda tag: _CARRIER.sub("", tag[0]), html))


def _with_carriers(text: str, marks: Sequence[Span], anchor: int | None) -> str:
    anchors = [] if anchor is None else [(anchor, _ANCHOR)]
    return with_marks(text, marks, _MARK + _UNMARK, *anchors)


def _with_tags(html: str) -> Markup:
    """Markdown can spell a control code as an entity, so they are dropped once more."""
    return Markup(printable(html.translate(str.maketrans(_TAGS))))


def part_marked(name: str, part: str) -> Markup:
    """Return the name, with the part of it that was asked for highlighted."""
    found = re.search(re.escape(part), name, re.IGNORECASE) if part else None
    return marked(name, [found.span()] if found else [])


def with_code(message: str) -> Markup:
    """Return one of our own messages, escaped, with what it puts in backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(message)))))


def without_blank_lines(text: Markup) -> Markup:
    return Markup("\n").join(line for line in text.split("\n") if line.strip())


def short_id(session_id: str) -> str:
    """Return the end of the id, since ids that hold a time all start alike."""
    return session_id[-8:]


class ShownEntry:
    """An entry of memory as a person reads it. Other tools write entries too, so any key may hold anything."""

    def __init__(self, entry: Mapping[str, object]) -> None:
        self.headline = entries.headline(entry)
        self.details = "\n".join(_texts(entry.get("details")))
        self.files = [_file(item) for key in _FILE_KEYS for item in _items(entry.get(key))]  # each with why
        left_out = {*_FILE_KEYS, *_SHOWN_ELSEWHERE, *_MARKED, *_BOOKKEEPING, *_LABELS}
        labels = _LABELS | {key: key.replace("_", " ").capitalize() for key in entry if key not in left_out}
        self.sections = [(labels[key], _texts(entry.get(key))) for key in labels if entry.get(key) != self.headline]


def _items(value: object) -> list[object]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item not in (None, "", [], {})]


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_text, _items(value))))


def _text(item: object) -> str:
    """Return an object's main text, and then what else it says."""
    if isinstance(item, list):
        return ", ".join(_texts(item))
    if not isinstance(item, dict):
        return str(item)
    main = [text for key in _MAIN_TEXT for text in _texts(item.get(key))]
    rest = {key: value for key, value in item.items() if key not in ("id", *_MAIN_TEXT) and _items(value)}
    return "; ".join([*main, *(f"{key.replace('_', ' ')}: {_text(value)}" for key, value in rest.items())])


def _file(item: object) -> tuple[str, str]:
    if isinstance(item, dict) and item.get("path"):
        return str(item["path"]), str(item.get("why") or "")
    return _text(item), ""


BY_NAME = {
    "cost": telling.cost_in_words,
    "counted": counted,
    "host_title": telling.host_title,
    "marked": marked,
    "markdown": markdown,
    "matches": browsing.matches,
    "part_marked": part_marked,
    "number": "{:,}".format,
    "period": telling.period,
    "short_count": telling.short_count,
    "short_id": short_id,
    "shown_entry": ShownEntry,
    "spent": telling.spent_in_words,
    "when": clock.to_the_minute,
    "day": clock.to_the_day,
    "local": clock.local,
    "with_code": with_code,
    "without_blank_lines": without_blank_lines,
}
