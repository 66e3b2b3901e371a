"""Whether a prompt states a rule that is meant to outlast the task."""

import re

from harness.learn import clauses
from harness.session.quoting import QUESTION_MARKS

_FROM_NOW_ON = r"(?:from now on|from here on|going forward|in (?:the )?future)"
_NO_ORDER = r"(?:mind|is|was|been|had|got|seen|saw|heard|thought|knew|the|an?|same|\w*[aeiouy]\w*ing)\b"
_IMPERATIVE = rf"(?!{_NO_ORDER})\w+(?<![^e]ed)(?<![^su]s)\b"
_IN_THIS_PROJECT = r"in (?:this|our) (?:repo|repository|project|codebase|team)"
_RULE = re.compile(
    rf"(?:always|never(?: ever)?|(?:don'?t|do not) ever) {_IMPERATIVE}"
    # Without such a place, "we always" mostly tells what the code does.
    rf"|{_IN_THIS_PROJECT} (?:we |you )?(?:always|never) {_IMPERATIVE}"
    rf"|we (?:always|never) {_IMPERATIVE}.* (?:here|{_IN_THIS_PROJECT})$"
    rf"|(?:don'?t|do not) (?!know|think|see|need|have|understand|care)\w+ (?!the ).*(?:anymore|any more|ever again)$"
    rf"|{_FROM_NOW_ON}\b(?!,? (?:it|this|that|the|there|we (?:might|may|could|will|can)|i (?:might|may|will))\b)"
    rf"|(?!(?:it|this|that|the|there|i)\b).* from now on$"
    rf"|(?:whenever|every time|each time) you \w+"
    r"|prefer \w+s\b",
    re.I,
)
# As in "don't amend commits, it breaks the tooling": no particular ones, and a reason.
_REASONED_BAN = re.compile(
    r"(?:don'?t|do not) \w+ (?!this|its|his|us\b|as\b)\w+[^s]s(?:,| -| because) (?:it|they) ", re.I
)
_CHINESE_RULE = re.compile(
    r"^(?:以后|今后|往后|从现在开始|从现在起|从今以后)(?!再(?!也)|可能|也许|会|有空|的)"
    r"|不要再|^别再|永远不要|永远别|^(?:一律|始终|永远)[用使要先]|^(?:总是|始终)(?:要|使用)|^每次.*都要"
)
_PASSING = re.compile(r"\b(?:for now|this time|today|right now|in this (?:pr|session|task|case))\b|暂时|这次", re.I)


def is_stated_in(prompt: str) -> bool:
    if prompt.lstrip().startswith(("/", "$")):  # a skill, such as our own for remembering, says what to do
        return False
    return any(map(_states_a_rule, clauses.sentences(prompt)))


def _states_a_rule(sentence: str) -> bool:
    if _PASSING.search(sentence):
        return False
    if sentence.endswith(QUESTION_MARKS) and not re.match(r"(?:can|could|would|will) you\b", sentence, re.I):
        return False
    if _REASONED_BAN.match(clauses.without_courtesy(sentence)):
        return True
    found = [clause for clause in clauses.of_sentence(sentence) if not _is_about_the_product(clause, sentence)]
    return any(_RULE.match(clause) or _CHINESE_RULE.search(clause) for clause in found)


def _is_about_the_product(clause: str, sentence: str) -> bool:
    """In "it reads both but always write the new one", the subject carries over, and is not the agent."""
    before = sentence.partition(clause)[0].lower()
    return before.endswith(" but ") and not before.endswith(", but ")
