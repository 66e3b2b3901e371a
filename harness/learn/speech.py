"""Telling what a person wrote from what they pasted: logs, commands and code."""

import re

from harness.base import one_line
from harness.memory import words as terms
from harness.session.quoting import QUESTION_MARKS

_MOST_LINES = 120
_OUTPUT_STARTS = ("$ ", "❯", "➜", "% ", ">>> ", "⎿", "⏺", "│", "|", "+", "@@", "{", "}", "[", "//", "---", "===", "✓")
_OUTPUT_WORDS = frozenset(("error", "warning", "fatal", "panic", "remote", "hint", "traceback", "exception", "caused"))
_SHOUTED = (
    *("FAIL", "ERROR", "WARN", "INFO", "DEBUG", "PASS", "npm ERR", "npm error", "Traceback", "E  ", "at ", "File "),
    *("For more information about", "During handling of", "The above exception"),
)
_GIT_GLYPH = "\ue0a0"  # shells put it before the branch in their prompt
_CODE_MARKS = frozenset("{}[]<>=;|\\$")
_WRAPPED_LINE = 65  # characters
_NEVER_LAST = ("a", "an", "the", "and", "or", "of", "my", "our", "your", "when", "if", "because")
_PROGRAMS = frozenset(
    ("git", "gh", "npm", "npx", "pnpm", "yarn", "curl", "sudo", "docker", "kubectl", "cargo", "pip", "go", "uv")
)
_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will) you|(?:can|could) we|please|let'?s|i (?:want|need|would like)|i'd like"
    r"|we (?:need|should))\b|能不能|可以帮|请|帮我",
    re.I,
)
_ASSENT = """
a agreed ahead all alright and approved b both c can carry continue cool do done fine for go good great hello hi it keep
going lgtm looks n nice no nope now ok okay on option perfect please proceed retry right so sounds stop sure thank
thanks that the then this try again wait what why y yeah yep yes you 好 好的 继续 继续吧 可以 是 是的 对 嗯 谢谢
"""
_ORDERS = "add always also avoid change check debug don fix investigate make never remove revert see still"
_OPENERS = (terms.STOP_WORDS | {*_ASSENT.split(), *_ORDERS.split()}) - {"to", "from", "on", "in", "ok"}


def is_request(sentence: str) -> bool:
    return bool(_REQUEST.search(sentence))


def only_assents(text: str) -> bool:
    """Return whether it says no more than yes, no or go on."""
    return set(re.findall(r"[^\W\d]+", text.lower())) <= set(_ASSENT.split())


def own_words(prompt: str) -> str:
    """Return the prompt on one line, without what was pasted into it."""
    lines = [part for line in _outside_fences(prompt) for part in _split_at_diagnostic(line)]
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    output = [at for at, line in enumerate(lines) if _is_output(line)]
    if output:
        # A log has lines that read like prose too, so after one only those count that address the agent.
        lines = lines[: output[0]] + [line for line in lines[output[0] :] if _speaks(line) and not _is_output(line)]
    bare = [_without_marks(line) for line in lines]
    return one_line(" ".join([*map(_closed, bare, bare[1:]), *bare[-1:]]), 4000)


def _outside_fences(text: str) -> list[str]:
    return [line for line in "\n".join(text.split("```")[::2]).split("\n") if line.strip()]


def _split_at_diagnostic(line: str) -> list[str]:
    """Part "fix" from the `a.ts:4:1: …` that was pasted after it."""
    for word in line[:200].split()[1:4]:
        if word.endswith(":") and word.count(":") == 3 and _opens_like_a_log(word):
            said, _, rest = line.partition(word)
            return [said, word + rest]
    return [line]


def _without_marks(line: str) -> str:
    bare = line.replace("**", "").strip()
    return bare if bare.startswith("#") and bare[1:2].isdigit() else bare.lstrip("#*> ")  # "#142" is no heading


def _closed(line: str, following: str) -> str:
    """End the line as a sentence, unless it was wrapped in the middle of one."""
    runs_on = len(line) >= _WRAPPED_LINE and following[:1].islower()
    is_open = runs_on or line.rpartition(" ")[2] in _NEVER_LAST
    return f"{line}." if line[-1:].isalnum() and not is_open else line


def _speaks(line: str) -> bool:
    first = "".join(re.findall(r"\w+", line[:40].lower())[:1])
    opens_like_speech = first in _OPENERS or any(map(terms.is_wide, first))
    return opens_like_speech or line.rstrip().endswith(QUESTION_MARKS) or is_request(line)


def _is_output(line: str) -> bool:
    bare = line.strip()[:400]
    words = bare.split()
    if bare.startswith(_OUTPUT_STARTS) or bare.startswith(_SHOUTED):
        return not bare.startswith("[Image") and not bare.endswith(QUESTION_MARKS)
    if line.startswith(("    ", "\t")) and not bare.startswith(("-", "*")):
        return True
    if _opens_like_a_log(words[0]) or _is_command(words) or _GIT_GLYPH in bare:
        return True
    return _is_mostly_code(bare, words)


def _opens_like_a_log(word: str) -> bool:
    """Such as `TypeError:`, `src/a.py:12:`, a date with its time, or `level=info`."""
    name = word.lower().partition(":")[0].partition("[")[0]
    if word.endswith(":") and (name in _OUTPUT_WORDS or name.endswith(("error", "exception"))):
        return True
    is_place = word.endswith(":") and (word.rstrip(":)")[-1:].isdigit() and "." in word)
    is_time = word[:2].isdigit() and sum(map(word.count, "-/:")) >= 2
    is_setting = "=" in word and word.partition("=")[0].isidentifier()
    return is_place or is_time or is_setting


def _is_command(words: list[str]) -> bool:
    has_option = any(word.startswith("-") and len(word) > 1 for word in words[1:5])
    return words[-1] == "\\" or (words[0] in _PROGRAMS and has_option)


def _is_mostly_code(line: str, words: list[str]) -> bool:
    if terms.is_wide(max(line)):
        return False
    plain = sum(word.strip(".,:;!?()'\"").replace("'", "").isalpha() for word in words)
    marks = sum(character in _CODE_MARKS for character in line)
    return marks >= 2 and plain * 2 < len(words)
