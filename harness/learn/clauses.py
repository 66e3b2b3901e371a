"""Cutting a prompt into the clauses that the person wrote, each starting at its verb."""

import re

from harness.learn import speech
from harness.session import quoting

_LONGEST_SPEECH = 1500  # more than this is a review or a specification that was pasted
_COURTESY = r"""ok(?:ay)?|yes|yeah|yep|sure|no(?=,)|oh|hmm|and|but|so|also|then|now|just|maybe|again|actually|please|pls
    |(?:can|could|would|will)\ (?:you|we)|let'?s|(?:you|we)\ (?:should|must|need\ to|have\ to)
    |i(?:'d|\ would)?\ (?:want|like|need)\ you\ to|i\ (?:told|asked)\ you(?:\ to)?
    |(?:make|be)\ sure\ (?:to|you|that\ you)|remember(?:\ to|:)|don'?t\ forget\ to
    |(?:(?:new\ )?rule|important|note|reminder)(?=:)"""
_OPENING = re.compile(
    rf"(?:(?:{_COURTESY})(?:[\s,:!]+|$)|[-*\s]|好的|另外|还有|麻烦|请|你|我们|记得|记住[：:]?)*", re.I | re.X
)
_BREAK = re.compile(r",\s(?!not\b)|;\s|\s[-–—]+\s|\s(?:and|but|then|because)\s|，(?!再|而不)|；", re.I)
_CONDITION = re.compile(
    r"(?:before|after|when|whenever|if|every time|each time|from now on|going forward|in (?:the )?future)\b"
    r"|.*(?:以后|今后|之前|之后|的时候|时|前|后|开始|起)$",
    re.I,
)


def sentences(prompt: str) -> list[str]:
    """Return the sentences that the person wrote. A plan or a long document has none."""
    if quoting.pasted_plan(prompt):
        return []
    words = speech.own_words(prompt).replace("’", "'")
    return quoting.sentences_of(words) if len(words) <= _LONGEST_SPEECH else []


def of_prompt(prompt: str) -> list[str]:
    return [clause for sentence in sentences(prompt) for clause in of_sentence(sentence)]


def of_sentence(sentence: str) -> list[str]:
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
    bare = _OPENING.sub("", clause, count=1).rstrip(" .!?:)。！？")
    return bare.removesuffix(" please").removesuffix(" again")
