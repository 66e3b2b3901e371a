"""What a person wrote in a prompt: its sentences and clauses, and whether one states a rule for the future."""

import re

from harness.session import quoting
from harness.session.quoting import QUESTION_MARKS

_LONGEST_SPEECH = 1500  # more than this is a review or a specification that was pasted
_COURTESY = r"""ok(?:ay)?|yes|yeah|yep|sure|no(?=,)|oh|hmm|and|but|so|also|then|now|just|maybe|again|actually|please|pls
    |(?:can|could|would|will)\ (?:you|we)|let'?s|(?:you|we)\ (?:should|must|need\ to|have\ to)
    |i(?:'d|\ would)?\ (?:want|like|need)\ you\ to|i\ (?:told|asked)\ you(?:\ to)?
    |(?:make|be)\ sure\ (?:to|you|that\ you)|remember(?:\ to|:)|don'?t\ forget\ to
    |(?:(?:new\ )?rule|important|note|reminder)(?=:)"""
_OPENING = re.compile(
    rf"(?:(?:{_COURTESY})(?:[\s,:!]+|$)|[-*\s]|好的|另外|还有|麻烦|请|你|我们|记得|记住[：:]?)*", re.I | re.X
)
_BREAK = re.compile(r"(?:,\s(?!not\b)|;\s|\s[-–—]+\s|\s(?:and|but|then|because)\s|，(?!再|而不)|；)(?![^(]*\))", re.I)
_CONDITION = re.compile(
    r"(?:before|after|when|whenever|if|every time|each time|from now on|going forward|in (?:the )?future)\b"
    r"|.*(?:以后|今后|之前|之后|的时候|时|前|后|开始|起)$",
    re.I,
)
_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will) you|(?:can|could) we|please|let'?s)\b|能不能|可以帮|请|帮我", re.I
)
_ASSENT = """
a agreed ahead all alright and approved b both c can carry continue cool do done fine for go good great hello hi it keep
going lgtm looks n nice no nope now ok okay on option perfect please proceed retry right so sounds stop sure thank
thanks that the then this try again wait what why y yeah yep yes you 好 好的 继续 继续吧 可以 是 是的 对 嗯 谢谢
"""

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
FOR_THE_MOMENT = re.compile(
    r"\b(?:for now|yet|this time|today|right now|in this (?:pr|session|task|case))\b|暂时|这次|先不|先别", re.I
)


def sentences(prompt: str) -> list[str]:
    """Return the sentences that the person wrote, without what they pasted. A plan or a long document has none."""
    if quoting.pasted_plan(prompt):
        return []
    lines = quoting.typed_lines(prompt.replace("’", "'").replace("**", "").replace("\\\n", "\n"))
    if sum(map(len, lines)) > _LONGEST_SPEECH:
        return []
    return [sentence for line in lines for sentence in quoting.sentences_of(line)]


def clauses(sentence: str) -> list[str]:
    """Return the clauses without their courtesies. One such as "before you push" stays with the next."""
    found = []
    condition = ""
    for piece in filter(None, map(without_courtesy, _BREAK.split(sentence))):
        if condition:
            found.append(f"{condition}{', ' if condition.isascii() else '，'}{piece}")
            condition = ""
        elif _CONDITION.match(piece):
            condition = piece
        else:
            found.append(piece)
    return [*found, condition] if condition else found


def without_courtesy(clause: str) -> str:
    bare = _OPENING.sub("", clause, count=1).rstrip(" .!?:。！？")
    return bare.removesuffix(" please").removesuffix(" again")


def is_question(text: str) -> bool:
    """A request that is put as a question is none."""
    return text.endswith(QUESTION_MARKS) and not _REQUEST.search(text)


def only_assents(text: str) -> bool:
    """Return whether it says no more than yes, no or go on."""
    return set(re.findall(r"[^\W\d]+", text.lower())) <= set(_ASSENT.split())


def states_a_rule(prompt: str) -> bool:
    if prompt.lstrip().startswith(("/", "$")):  # a skill, such as our own for remembering, says what to do
        return False
    return any(map(_is_a_rule, sentences(prompt)))


def _is_a_rule(sentence: str) -> bool:
    if FOR_THE_MOMENT.search(sentence):
        return False
    if sentence.endswith(QUESTION_MARKS) and not re.match(r"(?:can|could|would|will) you\b", sentence, re.I):
        return False
    if _REASONED_BAN.match(without_courtesy(sentence)):
        return True
    # In "it reads both but always write the new one", the subject carries over, and is not the agent.
    found = [each for each in clauses(sentence) if not re.search(r"(?i)(?<!,) but \Z", sentence.partition(each)[0])]
    return any(_RULE.match(clause) or _CHINESE_RULE.search(clause) for clause in found)
