"""Cutting prompts and replies down to what a fold keeps. The text is redacted already."""

from harness.base.text import both_ends, one_line
from harness.session import pasted, prose, tasks
from harness.session.summary import Answer, Asked

_PROMPT_LIMIT = 500
_GIST_TOKENS = 85
_NEXT_TOKENS = 70
_QUESTION_TOKENS = 110
_MOST_READ = 20_000
_READ_FOR_SUBJECTS = 3000
_MOST_SUBJECTS = 90
_CLOSING_LINES = 6
_SHORT_QUESTION = 45  # characters; it then needs what it is about
_SENTENCE_ENDS = tuple(".:!?。：！？")
_ANNOUNCES_NEXT = (
    *("next i", "next we", "next,", "next:", "next step", "the next step", "next action", "next is", "next up"),
    *("下一步", "接下来"),
)
_CHEERS = ("Perfect", "Great", "Excellent", "Done")
_CHOOSING = ("which", "what", "prefer", "think", "哪")
_NEXT_LABELS = ("next step", "next steps", "下一步")
_OFFERS = (
    *(
        "want me to",
        "would you like",
        "shall i",
        "should i",
        "say the word",
        "your call",
        "if you want, i",
        "tell me if",
    ),
    *("if you'd like, i", "if you like, i", "if you want me", "let me know", "please confirm", "if you want it, i"),
    *("if you want, the next", "需要我", "要不要", "如果你愿意", "如果需要", "如果你要", "请确认", "告诉我"),
)
_COURTESIES = (
    "anything else",
    "any questions",
    "need any",
    "how can i help",
    "what would you like to",
    "有什么可以",
    "还有什么",
    "还有其他",
)


def prompt_line(text: str) -> str:
    """Return one line. Of a long prompt it has both ends: the request often comes after a pasted log."""
    return both_ends(one_line(text), _PROMPT_LIMIT)


def of_reply(text: str, ts: str) -> Answer:
    lines = _prose_lines(text)
    subjects = tasks.subjects_of(" ".join(lines)[:_READ_FOR_SUBJECTS])
    return {
        "ts": ts,
        "text": _opening(lines),
        "next": _announced_next(lines),
        "question": _closing_question(lines),
        "subjects": " ".join(subjects[:_MOST_SUBJECTS]),
    }


def reply_gist(text: str) -> str:
    """Return how the answer opens, without code blocks, headings, tables and Markdown marks."""
    return _opening(_prose_lines(text))


def announced_next(text: str) -> str:
    """Return the last thing that the answer says comes next, or nothing."""
    return _announced_next(_prose_lines(text))


def split_recap(text: str) -> tuple[str, str]:
    """Return where a host's recap says the work stands, and what it says comes next."""
    line = one_line(text, 1000)
    starts = [at for mark in _ANNOUNCES_NEXT if (at := line.lower().rfind(mark)) > 0]
    if not starts:
        return line, ""
    coming = line[min(starts) :]
    label, colon, rest = coming.partition(": ")
    return line[: min(starts)].rstrip(" ;,"), rest if colon and len(label) < 20 else coming


def _prose_lines(text: str) -> list[str]:
    if len(text) > _MOST_READ:
        text = "\n".join(text.split("```")[::2])
        text = f"{text[: _MOST_READ // 2]}\n{text[-_MOST_READ // 2 :]}"
    outside_code = "\n".join(text.split("```")[::2]).replace("**", "")
    lines = (line.strip().lstrip(">*- ") for line in outside_code.split("\n") if not line.startswith(("|", "::")))
    return [_without_link_targets(line) for line in lines if line and "───" not in line]


def _without_link_targets(line: str) -> str:
    first, *rest = line.split("](")
    for piece in rest:
        before, _, label = first.rpartition("[")
        first = before + label + piece.partition(")")[2]
    return first


def _opening(lines: list[str]) -> str:
    sentences = [line if line.endswith(_SENTENCE_ENDS) else f"{line}." for line in lines[:20] if line[0] != "#"]
    text = one_line(" ".join(sentences))
    cheer, _, rest = text.partition("! ")
    return prose.clipped(rest if rest and cheer in _CHEERS else text, _GIST_TOKENS)


def _announced_next(lines: list[str]) -> str:
    pieces = [piece.lstrip("# ") for line in lines[-20:] for piece in prose.sentences_of(line)]
    found = ""
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        if piece.lower().startswith(_ANNOUNCES_NEXT):
            is_label = piece.endswith((":", "：")) or piece.lower() in _NEXT_LABELS
            found = following if is_label else piece
    return prose.clipped(one_line(found), _NEXT_TOKENS)


def _closing_question(lines: list[str]) -> str:
    """Return the question or offer that the answer ends on, with its options, or nothing."""
    for at in range(len(lines) - 1, max(len(lines) - 1 - _CLOSING_LINES, -1), -1):
        sentences = prose.sentences_of(lines[at])
        asking = [position for position, sentence in enumerate(sentences) if _asks(sentence)]
        if asking and _is_numbered(lines[at]) and (lead := _lead_of_list(lines[: at + 1])) is not None:
            return one_line(f"{prose.clipped(lines[lead], 30)} {_listed(lines[lead + 1 :], _QUESTION_TOKENS - 30)}")
        if asking and lines[at][0] != "#" and _is_last_word(lines[at + 1 :], sentences[asking[0]]):
            return one_line(_in_context(lines[:at], sentences, asking, lines[at + 1 :]))
    return ""


def _asks(sentence: str) -> bool:
    lowered = sentence.lower().replace("’", "'")
    if any(phrase in lowered for phrase in _COURTESIES) and len(sentence) < 70:
        return False
    return sentence.endswith(prose.QUESTION_MARKS) or any(phrase in lowered for phrase in _OFFERS)


def _is_last_word(following: list[str], question: str) -> bool:
    """Options or a short remark may follow a question. After more than that, the agent has answered it itself."""
    if question.endswith((":", "：")) or all(map(_is_option, following)):
        return True
    return len(following) <= 1 and len("".join(following)) < 200


def _is_option(line: str) -> bool:
    return _is_numbered(line) or line.startswith(("Option", "方案")) or len(line) < 100


def _is_numbered(line: str) -> bool:
    first = line.split()[0]
    return len(first) <= 3 and first.endswith((".", ")", ":", "、"))


def _lead_of_list(lines: list[str]) -> int | None:
    """Return the position of the line that introduces the numbered list at the end."""
    others = [at for at, line in enumerate(lines) if not _is_numbered(line)]
    return others[-1] if others and len(lines) - others[-1] <= _CLOSING_LINES else None


def _in_context(before: list[str], sentences: list[str], asking: list[int], following: list[str]) -> str:
    question = prose.clipped(" ".join(sentences[asking[0] : asking[-1] + 1][-2:]), _QUESTION_TOKENS * 0.8)
    room = _QUESTION_TOKENS - len(question) / 3.6
    if following:
        return f"{question} {_listed(following, room)}"
    if len(question) > _SHORT_QUESTION or not any(word in question.lower() for word in _CHOOSING):
        return question
    about = sentences[: asking[0]][-1:] or [line for line in before[-4:] if line.split()[0][:-1].isdigit()]
    return f"{_listed(about or before[-1:], min(room, 55))} {question}"


def _listed(options: list[str], allowance: float) -> str:
    return " ".join(prose.clipped(option.lstrip("# "), allowance / len(options)) for option in options)


def read_prompt(text: str) -> Asked:
    """Return what is kept of a prompt: the person's own words, and what they do."""
    if heading := pasted.pasted_plan(text):
        return {"text": heading, "role": "task", "brings_plan": True}
    words = pasted.own_words(text)
    role = tasks.role_of_words(words)
    has_paste = len(text) > 2 * len(words) + 40
    if has_paste and role in ("go-on", "chore", "follow-up", "paste"):  # "this fails:" and a log
        return {"text": f"{words} {pasted.first_line(text, words)}".strip(), "role": "paste", "brings_plan": False}
    kept = prose.abridged(words, 130, tasks.asks_for_something) or pasted.first_line(text, words)
    return {"text": kept, "role": role, "brings_plan": False}


def plan_heading(plan: str) -> str:
    return pasted.plan_heading(plan)
