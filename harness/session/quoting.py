"""Cutting prompts and answers down to quotations. It goes by their form alone, so it works in any language."""

import re
from functools import lru_cache
from itertools import groupby, pairwise
from typing import TypedDict

from harness.base import both_ends, one_line, tokens_at_most

QUESTION_MARKS = ("?", "？", "؟")
GAP = "[…]"

# In characters.
_PROMPT_LINE = 500
_MOST_READ = 20_000
_SHORT_REMARK = 200
_PLAN_SIZE = 600
# In tokens.
_WITHOUT_PASTE = 120  # a shorter prompt is quoted with all that was pasted into it
_WHOLE_PROMPT = 390  # a longer one would not fit a scratchpad even alone
_CUT_PROMPT = 260
_OPENING = 85
_ANSWER = 120
_QUESTION = 90
_LIST = 220
_OPTION = 40
_COMMAND = 80

_TELLING_WORDS = 3
_LINES_OF_A_PASTE = 3
_LINES_OF_A_COMMAND = 3
_MOST_OPTIONS = 9
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell")
_WIDE = "\u0e00-\u0eff\u2e80-\ud7ff"  # scripts in which about two characters make a word
_SENTENCE_BREAK = r"(?<=[.!?؟])(?<!^\d\.)(?<!\s\d\.)(?<!\s\d\d\.)(?<!\.\w\.)\s+|(?<=[。！？])\s*"
_GAPS = r"\[…\](?:.{0,30}\[…\])+"  # with only a scrap between them
_MARKER = r"(?:[-*+•]\s|\(?(?:\d{1,2}|[A-Za-z])[.)]\s|\d{1,2}[、．）])"
_FENCED = r"(?ms)^[ \t]*```(\w*)[^\n`]*\n(.*?)^[ \t]*```"
_CODE_WORD = r"[\d/\\_={}<>\[\]|$@]|\w[.:(]\w"
_LOG_START = r"\s{4}|\t|\W*\d+[-/:]\d+[-/:]\d|\S+:\d+[:)]"


class Asked(TypedDict):
    """A prompt."""

    text: str
    headline: str  # its first sentence that could be a title
    brings_plan: bool  # then both are the plan's heading


class Answer(TypedDict):
    """A reply of the agent's."""

    ts: str
    text: str  # how it opens and ends
    question: str  # that it ends on
    ending: str  # its last sentence or closing list, if that is plain prose
    closing_list: list[str]  # the line that leads into it, then its items
    beside_list: str  # as `text`, for where the list is quoted apart
    options: list[str]  # the items of its last numbered list
    command: str  # the last that it gives for a shell


# Any text


def sentences_of(line: str) -> list[str]:
    return [sentence.strip() for sentence in re.split(_SENTENCE_BREAK, line) if sentence.strip()]


def length_in_words(text: str) -> float:
    spaced, wide = _without_wide(text, " ")
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + wide / 2


def _without_wide(text: str, stand_in: str) -> tuple[str, int]:
    """Compiling so wide a range would cost every Stop five milliseconds."""
    return (text, 0) if text.isascii() else re.subn(f"[{_WIDE}]", stand_in, text)


def is_telling(prompt: str) -> bool:
    """Return whether it is long enough to mean something without what came before it."""
    return length_in_words(prompt) >= _TELLING_WORDS or tokens_at_most(prompt) > 10


def clipped(text: str, allowance: float) -> str:
    """Return the start of the text, within so many tokens and without half a word."""
    if tokens_at_most(text) <= allowance:
        return text
    end = min(len(text), int(allowance * 3.6))
    while end and tokens_at_most(f"{text[:end]}…") > allowance:
        end -= max(end // 20, 1)
    space = text.rfind(" ", end * 3 // 4, end + 1)
    return text[: space if space > 0 else end].rstrip(" ,;:") + "…"


def abridged(text: str, allowance: float) -> str:
    """Return how the text opens and ends, within so many tokens, and in whole sentences where little is lost by it."""
    if tokens_at_most(text) <= allowance:
        return text
    end = clipped(text[::-1], allowance * 0.4)[::-1]
    later = re.search(_SENTENCE_BREAK, end[: len(end) * 2 // 3])
    end = end[later.end() :] if later else end.removeprefix("…")
    start = clipped(text, allowance - tokens_at_most(f" {GAP} {end}")).removesuffix("…")
    breaks = [found.start() for found in re.finditer(_SENTENCE_BREAK, start) if found.start() > len(start) * 0.6]
    start = start[: breaks[-1]] if breaks else start
    return re.sub(_GAPS, GAP, f"{start.rstrip()} {GAP} {end.lstrip()}")


def _joined(lines: list[str]) -> str:
    """Return one line, with a slash where a break alone had ended a sentence."""
    pieces = lines[:1]
    for before, line in pairwise(lines):
        runs_on = line[:1].islower() and len(before) > 60
        is_open = before[-1:].isalnum() or before.endswith(("`", ")"))
        pieces.append(f"/ {line}" if is_open and not runs_on and not _is_item(line) else line)
    return one_line(" ".join(pieces))


def _both_ends_of(text: str) -> str:
    return text if len(text) <= _MOST_READ else f"{text[: _MOST_READ // 2]}\n{text[-_MOST_READ // 2 :]}"


def _is_item(line: str) -> bool:
    return bool(re.match(_MARKER, line))


# Prompts


def prompt_line(text: str) -> str:
    """Return one line. Of a long prompt it has both ends: the request often comes after a pasted log."""
    return both_ends(one_line(text), _PROMPT_LINE)


def read_prompt(text: str, *, shortened: bool = True) -> Asked:
    if heading := pasted_plan(text):
        return {"text": heading, "headline": heading, "brings_plan": True}
    lines = [line for line in _both_ends_of(text).split("\n") if line.strip()]
    marked = _with_paste_marks(lines)
    if tokens_at_most(text) > _WITHOUT_PASTE:
        lines = _without_pastes(marked)
    quoted = _joined([line.strip() for line in lines])
    if shortened and tokens_at_most(quoted) > _WHOLE_PROMPT:
        quoted = abridged(quoted, _CUT_PROMPT)
    own = (sentence for line, is_pasted in marked if not is_pasted for sentence in sentences_of(line))
    headline = next((sentence for sentence in own if is_telling(sentence) and not _is_code(sentence)), "")
    return {"text": quoted, "headline": one_line(headline, _SHORT_REMARK), "brings_plan": False}


def typed_lines(text: str) -> list[str]:
    """Return the lines of a prompt that do not look pasted. A log has lines that read like prose too."""
    marked = _with_paste_marks([line for line in _both_ends_of(text).split("\n") if line.strip()])
    pasted = [at for at, (_, is_pasted) in enumerate(marked) if is_pasted]
    if len(pasted) < _LINES_OF_A_PASTE:
        return [line for line, is_pasted in marked if not is_pasted]
    after = [line for line, _ in marked[pasted[-1] + 1 :] if length_in_words(line) > _TELLING_WORDS]
    return [line for line, _ in marked[: pasted[0]]] + after


def plan_heading(text: str) -> str:
    """Return the title of a Markdown document that the text is, or holds after a line of introduction."""
    for line in text[:1000].strip().split("\n")[:4]:
        if line.startswith("# "):
            return one_line(re.sub(r"^Plan ?[:：]", "", line[2:].replace("**", "")), _SHORT_REMARK)
    return ""


def pasted_plan(prompt: str) -> str:
    """Return the heading of the plan that a prompt hands over, or nothing."""
    return plan_heading(prompt) if len(prompt) > _PLAN_SIZE or "\n## " in prompt else ""


def chosen_option(prompt: str, options: list[str]) -> str:
    """Return the option that a short prompt picks by its number or letter, or nothing."""
    words = re.findall(r"[A-Za-z]+|\d+", prompt)
    named = {word.upper() for word in words if not word.islower() or word == words[-1]}
    return " ".join(option for option in options if re.split(r"\W", option.lstrip("("))[0].upper() in named)


def _with_paste_marks(lines: list[str]) -> list[tuple[str, bool]]:
    marked = []
    is_fenced = False
    for line in lines:
        if line.count("```") == 1:
            is_fenced = not is_fenced
            marked += [(words, False) for words in [line.partition("```")[0]] if is_fenced and words.strip()]
        else:
            looks_pasted = bool(re.match(_LOG_START, line)) or _is_code(line)
            marked.append((line, is_fenced or (looks_pasted and not _is_item(line.lstrip()))))
    return marked


def _without_pastes(marked: list[tuple[str, bool]]) -> list[str]:
    """Return the lines without repeats, and of a log or of code only the first and the last."""
    kept: list[str] = []
    for is_pasted, run in groupby(dict.fromkeys(marked), key=lambda pair: pair[1]):
        lines = [line for line, _ in run]
        if is_pasted and len(lines) >= _LINES_OF_A_PASTE:
            lines = [clipped(one_line(lines[0]), _OPTION), GAP, clipped(one_line(lines[-1]), _OPTION)]
        kept += lines
    return kept


def _is_code(line: str) -> bool:
    """Return whether about half of it is paths, numbers, names from code or bare signs."""
    words = _without_wide(line[:400], " ab ")[0].split()
    code = [word for word in words if re.search(_CODE_WORD, word) or not any(map(str.isalpha, word))]
    return sum(map(len, code)) > 0.45 * sum(map(len, words))


# Answers


def reply_gist(text: str) -> str:
    """Return how the answer opens."""
    return clipped(_as_text(_blocks_of(text)[:20]), _OPENING)


def of_reply(text: str, ts: str) -> Answer:
    blocks = _blocks_of(text)
    start, end = _closing_list_in(blocks)
    question = _closing_question(blocks, start, end)
    ending = _as_text(blocks[start:] if end == len(blocks) else sentences_of(blocks[-1])[-1:])
    listed = []
    beside = ""
    if end:
        before_lead, lead = _split_lead(blocks[start])
        listed = [_as_text([lead]), *map(one_line, blocks[start + 1 : end])]
        beside = _as_text([block for block in (*blocks[:start], *blocks[end:], before_lead) if block])
    commands = [_as_command(code) for language, code in re.findall(_FENCED, text[-_MOST_READ:]) if language in _SHELLS]
    return {
        "ts": ts,
        "text": abridged(_as_text(blocks).replace(question, "").strip() or question, _ANSWER),
        "question": abridged(question, _QUESTION),
        "ending": "" if "`" in ending else abridged(ending, _OPTION),
        "closing_list": _within(listed, _LIST),
        "beside_list": abridged(beside.replace(question, "").strip(), _ANSWER),
        "options": _last_options(blocks),
        "command": next(filter(None, reversed(commands)), ""),
    }


@lru_cache(maxsize=1)  # a reply is read for its gist, and then whole
def _blocks_of(text: str) -> list[str]:
    """Return its headings, paragraphs and outermost list items, one line each, without tables and Markdown's marks."""
    text = re.sub(_FENCED, _in_place_of_code, _both_ends_of(text))
    text = re.sub(r"\[([^\[\]\n]+)\]\([^()\s]+\)", r"\1", text)
    text = re.sub(r"(`[^`\n]*`)|\*\*", r"\1", text)
    blocks: list[str] = []
    for line in text.split("\n"):
        bare = line.strip().removeprefix("> ")
        if bare.startswith(("|", "::", "<")) or "───" in bare or not any(map(str.isalnum, bare)):
            continue
        if blocks and _is_item(blocks[-1]) and line.startswith(("  ", "\t")):
            blocks[-1] += f" {bare}"
        else:
            blocks.append(bare)
    return blocks


def _in_place_of_code(fenced: re.Match[str]) -> str:
    """Return a short block as inline code that belongs to the line before it, and of a long one only its start."""
    first_line = fenced[2].strip().partition("\n")[0].strip()
    return "  " + (_as_command(fenced[2]) or f"`{clipped(first_line, 15)} …`")


def _as_command(code: str) -> str:
    lines = [line.strip() for line in code.replace("\\\n", " ").split("\n") if line.strip()]
    command = one_line(", then ".join(f"`{line}`" for line in lines))
    return command if len(lines) <= _LINES_OF_A_COMMAND and tokens_at_most(command) <= _COMMAND else ""


def _as_text(blocks: list[str]) -> str:
    return _joined([re.sub(r"^#+ +(.*?)[:：]?$", r"\1:", block) for block in blocks])


def _closing_list_in(blocks: list[str]) -> tuple[int, int]:
    """Return where the list that ends the answer starts, with its lead, and ends. A remark or a question may follow."""
    end = len(blocks)
    if end and "2" in blocks[-1] and re.search(r"[:：] *1[.)、].+\b2[.)、]", blocks[-1]):  # a list on one line
        return end - 1, end
    if end and not _is_item(blocks[-1]) and (len(blocks[-1]) < _SHORT_REMARK or _questions_in(blocks[-1])):
        end -= 1
    start = end
    while start and _is_item(blocks[start - 1]):
        start -= 1
    return (start - 1, end) if 0 < start < end else (0, 0)


def _split_lead(lead: str) -> tuple[str, str]:
    """Return what a paragraph says before the sentence that leads into a list, and that sentence."""
    before_items = re.split(r"[:：] *1[.)、]", lead)[0]
    at = before_items.rfind("".join(sentences_of(before_items)[-1:]))
    return lead[:at].strip(), lead[at:]


def _within(lines: list[str], allowance: float) -> list[str]:
    if tokens_at_most(" ".join(lines)) <= allowance:
        return lines
    lines = lines if len(lines) <= 2 * _MOST_OPTIONS else [*lines[: 2 * _MOST_OPTIONS], GAP]
    return [clipped(line, allowance / len(lines)) for line in lines]


def _closing_question(blocks: list[str], start: int, end: int) -> str:
    """Return the question in the last paragraph, before a last short remark, or in or before the closing list."""
    places = blocks[-1:]
    if end:
        places = [*blocks[end:], blocks[start], *reversed(blocks[start + 1 : end])]
    elif len("".join(places)) < _SHORT_REMARK:
        places += [block for block in blocks[-2:-1] if not block.startswith("#")]
    return next(filter(None, map(_questions_in, places)), "")


def _questions_in(block: str) -> str:
    """Return the paragraph from its first question to its last, unless much follows: then it has answered itself."""
    block = one_line(block.lstrip("# "))
    asking = [sentence for sentence in sentences_of(block) if sentence.rstrip("*_)").endswith(QUESTION_MARKS)]
    if not asking:
        return ""
    end = block.rfind(asking[-1]) + len(asking[-1])
    return block[block.find(asking[0]) : end] if len(block) - end < _SHORT_REMARK else ""


def _last_options(blocks: list[str]) -> list[str]:
    options: list[str] = []
    for block in blocks:
        bare = re.sub(r"^(?:[-*•]|#+) +", "", block)
        if _is_item(bare):
            is_first = bool(re.match(r"\(?[1Aa]\W", bare))
            options = [bare] if is_first else [*options, bare]
    return [clipped(one_line(option), _OPTION) for option in options[:_MOST_OPTIONS]]
