"""The names that an edit defines, from the shape of its lines. By hand: compiling a pattern would slow Stop."""

from harness.base.redact import redact

_MODIFIERS = frozenset((
    "export", "default", "declare", "pub", "pub(crate)", "pub(super)", "public", "private", "protected", "internal",
    "static", "final", "abstract", "sealed", "open", "override", "async", "suspend", "unsafe", "inline", "data",
))  # fmt: skip
_KEYWORDS = frozenset((
    "def", "defp", "defmodule", "class", "func", "fn", "fun", "function", "function*", "type", "interface", "struct",
    "enum", "trait", "protocol", "module", "record", "macro_rules!",
))  # fmt: skip
_BINDINGS = ("const", "let", "var", "val", "#define")
_STATEMENTS = ("if", "else", "for", "while", "switch", "catch", "match", "return", "await", "new", "go", "defer", "try")
_NOT_CODE = (".md", ".mdx", ".txt", ".rst", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".html", ".csv", ".env")
_MOST_NAMES = 20
_MOST_LINES = 2000
_LONGEST_LINE = 300


def in_edit(path: str, new: str, old: str = "") -> list[str]:
    """Return the functions, types and top-level constants on the lines of `new` that `old` lacks."""
    if path.endswith(_NOT_CODE):
        return []
    unchanged = set(old.split("\n"))
    added = (line for line in new.split("\n")[:_MOST_LINES] if line not in unchanged and len(line) < _LONGEST_LINE)
    names = dict.fromkeys(name for name in map(_defined_by, added) if len(name) > 2)
    return [name for name in list(names)[:_MOST_NAMES] if redact(name) == name]


def in_diff(path: str, diff: str) -> list[str]:
    """Return the same for the lines that a diff adds."""
    return in_edit(path, "\n".join(line[1:] for line in diff.split("\n") if line.startswith("+")))


def _defined_by(line: str) -> str:
    words = line.split()
    while words and words[0] in _MODIFIERS:
        del words[0]
    if len(words) < 2:
        return ""
    if words[0] in _KEYWORDS:
        return _after_keyword(" ".join(words[1:]), words[0])
    is_top_level = not line[0].isspace()
    if words[0] in _BINDINGS:
        return _leading_name(words[1]) if is_top_level else ""
    if words[1] == "=":
        return _leading_name(words[0]) if is_top_level and words[0].isupper() else ""
    return _before_parameters(" ".join(words)) if words[-1] == "{" else ""


def _after_keyword(rest: str, keyword: str) -> str:
    """Return the name in a declaration, and nothing for a sentence that happens to start with the keyword."""
    if keyword == "func" and rest.startswith("("):  # a method's receiver
        rest = rest.partition(") ")[2]
    rest = rest.removeprefix("self.")
    name = _leading_name(rest)
    following = rest[len(name) :].split()
    is_sentence = len(following) > 1 and all(word.rstrip(".,").isalpha() for word in following)
    return "" if is_sentence else name


def _before_parameters(line: str) -> str:
    """Return the name in `Type name(parameters) {`, the form of languages that have no keyword for it."""
    head, _, parameters = line.partition("(")
    words = head.split()
    is_call = "=" in head or "(" in parameters or "=>" in parameters or ")" not in parameters
    if not words or is_call or words[0] in (*_STATEMENTS, "}", "//", "#", "*"):
        return ""
    name = words[-1].rpartition("::")[2].lstrip("*&")
    return name if name.isidentifier() and name not in ("constructor", *_KEYWORDS) else ""


def _leading_name(text: str) -> str:
    end = next((at for at, character in enumerate(text) if not (character.isalnum() or character == "_")), len(text))
    return text[:end] if text[:end].isidentifier() else ""
