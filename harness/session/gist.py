"""Cutting prompts and replies down to what a fold keeps. The text is redacted already."""

from harness.base.text import both_ends, one_line

_PROMPT_LIMIT = 500
_GIST_LIMIT = 300
_NEXT_LIMIT = 200
_MOST_READ = 20_000
_SENTENCE_ENDS = tuple(".:!?。：！？")
_ANNOUNCES_NEXT = ("next i", "next we", "next,", "next:", "next step", "the next step", "下一步", "接下来")
_NEXT_LABELS = ("next step", "next steps", "下一步")


def prompt_line(text: str) -> str:
    """Return one line. Of a long prompt it has both ends: the request often comes after a pasted log."""
    return both_ends(one_line(text), _PROMPT_LIMIT)


def reply_gist(text: str) -> str:
    """Return how the answer opens, without code blocks, headings, tables and Markdown marks."""
    lines = [line for line in _prose_lines(text) if line and not line.startswith("#")]
    sentences = [line if line.endswith(_SENTENCE_ENDS) else f"{line}." for line in lines]
    return one_line(" ".join(sentences), _GIST_LIMIT)


def announced_next(text: str) -> str:
    """Return the last thing that the answer says comes next, or nothing."""
    pieces = [piece.lstrip("# ") for line in _prose_lines(text) for piece in line.replace("。", "。. ").split(". ")]
    found = ""
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        if piece.lower().startswith(_ANNOUNCES_NEXT):
            is_label = piece.endswith((":", "：")) or piece.lower() in _NEXT_LABELS
            found = following if is_label else piece
    return one_line(found, _NEXT_LIMIT)


def _prose_lines(text: str) -> list[str]:
    outside_code = "\n".join(text[:_MOST_READ].split("```")[::2])
    lines = outside_code.replace("**", "").split("\n")
    return [line.strip().lstrip(">*- ") for line in lines if line.strip() and not line.startswith("|")]
