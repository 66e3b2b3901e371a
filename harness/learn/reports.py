"""A person's reports that a check failed after a push, and the project's own command for that check."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence

from harness.base.steps import TOOK_EFFECT, CallStep
from harness.shell import argv
from harness.shell.checks import kind_of

_FAILED = re.compile(
    r"\b(?:fail(?:s|ed|ing|ures?)?|broken?|red|errors?|complain\w*|unhappy)\b|失败|挂了|报错|没过|没通过|不通过|红了",
    re.I,
)
_NO_REPORT = re.compile(r"\b(?:if|should|would|unless|no longer|not failing|no errors?)\b|如果", re.I)
_REMOTE = re.compile(
    r"(?<![\w:-])(?:ci|pipeline|github actions|on the pr|pushed|(?:the|your|last) push)\b"
    r"|/pull/\d|/actions/runs/|流水线|推送",
    re.I | re.A,
)
_NAMES = {
    "lint": r"lint|\b(?:ruff|clippy|flake8|rubocop)\b|代码检查",
    "types": r"\btype[ -]?(?:check|error)|\b(?:mypy|tsc|pyright)\b|类型检查",
    "test": r"\b(?:tests?|specs?|pytest|jest|vitest)\b|测试",
    "build": r"\b(?:build|compil\w+)\b|构建|编译",
}
_LONGEST_REPORT = 200
_RARE = 4  # times fewer sessions than the commonest


def may_be_one(sentence: str) -> bool:
    """Return whether the sentence is worth a look at the calls around it."""
    return tells_of_a_failure(sentence) and bool(_REMOTE.search(sentence) or _kinds_named(sentence))


def kinds_reported(sentence: str, before: Sequence[CallStep], after: Sequence[CallStep]) -> list[str]:
    """Return the kinds of check that it reports. The calls are those before its prompt, and of its turn."""
    moves = [call for call in before if call["edits"] or _is_push(call)]
    is_pushed = bool(moves) and _is_push(moves[-1])  # and not edited since
    if not may_be_one(sentence) or not (is_pushed or _REMOTE.search(sentence)):
        return []
    failed = (kind_of(check["words"]) for call in after for check in call["checks"] if check["passed"] is False)
    found_out: list[str] = [kind for kind in failed if kind]  # after "CI is red", the agent finds out which
    return _kinds_named(sentence) or found_out[:1]


def tells_of_a_failure(sentence: str) -> bool:
    return len(sentence) <= _LONGEST_REPORT and bool(_FAILED.search(sentence)) and not _NO_REPORT.search(sentence)


def _is_push(call: CallStep) -> bool:
    pushes = (words[:1] == ["git"] and argv.operands(words, ("-C", "-c"))[:1] == ["push"] for words in call["runs"])
    return call["outcome"] in TOOK_EFFECT and any(pushes)


def _kinds_named(sentence: str) -> list[str]:
    kinds = [kind for kind, name in _NAMES.items() if re.search(name, sentence, re.I | re.A)]
    # "The build" is also what people call the whole of CI.
    return [kind for kind in kinds if kind != "build"] or kinds


def usual_command(kind: str, runs: Counter[tuple[str, ...]], reports: list[str]) -> str:
    """Return the check of this kind that the project goes by, or "" if none ran. `runs` counts the sessions of each.

    That is the one that the reports name most, or else is named for its kind, as `make lint` is, and was run most.
    """
    sessions = {shlex.join(words): count for words, count in runs.items() if kind_of(list(words)) == kind}

    def rank(command: str) -> tuple[int, bool, int, int, str]:
        named = re.compile(rf"{re.escape(command)}(?![\w:/-])")
        mentions = sum(bool(named.search(report)) for report in reports) if " " in command else 0
        is_the_usual_name = kind in command and sessions[command] * _RARE >= max(sessions.values())
        return -mentions, not is_the_usual_name, -sessions[command], len(command), command

    return min(sessions, key=rank, default="")
