"""Telling an instruction on how to work from a task or a chore, by its form, and finding those that say the same."""

import re
from collections import defaultdict
from dataclasses import dataclass

from harness.learn import clauses
from harness.memory import words

_LONGEST = 160
_VERBS = """add|answer|ask|break|build|check|comment|commit|create|do|document|explain|follow|format|give|group|include
|indent|keep|leave|lint|log|make|mention|name|prefix|pull|push|put|read|rebase|reply|respond|review|run|show|sign|sort
|speak|split|squash|stick|talk|tell|test|update|use|verify|wait|work|wrap|write"""
_BAN = r"(?:don'?t|do\ not|never|avoid|stop(?=\ \w+ing\b)|no\ more)"
_NO_ACTION = r"(?:know|think|worry|care|mind|understand|see|get|have|need|want|like|remember|bother|seem)\b"
_NO_QUALITY = (
    r"(?:the|an?|some|more|any|all|both|my|our|your|other|new|missing|few|two|three|unit|up|for|to|we|you|i)\b"
)
_FORMS = re.compile(
    rf"""{_BAN}\ (?!{_NO_ACTION})\w+
    |(?:always|only\ (?:{_VERBS})|prefer|use|be|stick\ to|follow)\ (?!case\b|up\b)\S+
    |(?:from\ now\ on|going\ forward|in\ (?:the\ )?future|whenever\ you|every\ time\ you|each\ time\ you)\b.
    |(?:before|after|when)\ (?:you|\w+ing|each|every)\b.*,\ (?:{_VERBS})\b
    |(?:{_VERBS})\b.*\ (?:first$|before\ \w|after\ (?:each|every|you)|without\ \w|instead\ of|rather\ than|as\ you\ go
        |at\ a\ time|step\ by\ step|one\ by\ one|every\ time|from\ now\ on|for\ (?:each|every)\ |per\ \w+$
        |(?:careful|separate|individual|brief|concise|frequent|incremental|regular)ly$)
    |(?:do|make|write|give|create)\ (?!{_NO_QUALITY})[\w-]+,?\ (?:\w+\ )?\w+[^s\W]s\b   # "write small functions"
    |keep\ (?!going|working|\w+ing\b)(?:\w+\ ){{1,3}}
        (?:short|small|brief|simple|concise|minimal|focused|under|below|up\ to)\b
    |(?:answer|reply|respond|speak|talk|write)\ (?:\w+\ ){{0,3}}in\ \w+$""",
    re.I | re.X,
)
_CHINESE_BAN = "不要再|不要|别再|^别|不许|不准|禁止"
_CHINESE_FORMS = re.compile(
    rf"{_CHINESE_BAN}|^(?:以后|今后|每次|总是要|一律|始终|务必|尽量|保持|使?用(?!户|例))|先.+再|前.*[先要]|要(?:用|写|简|小|有)|必须"
)
_BANNING = re.compile(rf"(?:^|,\ ){_BAN}\ |{_CHINESE_BAN}", re.I | re.X)
# What points at the matter in hand, or holds for now, is no habit.
_PARTICULAR = re.compile(
    r"\b(?:this|that|these|those|it|them|here|there|yet|for now|today)\b|://|#\d|这个|那个|这些|这次|暂时|先不|先别|它",
    re.I,
)
_LASTING = r"\b(?:from now on|going forward|in (?:the )?future|every time|each time)\b"
_CHINESE_LIGHT = "以后|今后|每次|总是|一律|始终|务必|尽量|必须|记得|使用|一下|[请都要用的了吧把再先之]"
_LIGHT = re.compile(f"{_LASTING}|{_CHINESE_BAN}|{_CHINESE_LIGHT}", re.I)
_LIGHT_WORDS = """always anything avoid create dont ever give keep make never prefer put run stop use using write"""
_SILENT = (words.STOP_WORDS - {"before", "after"}) | frozenset(_LIGHT_WORDS.split())
_MOST_EXTRA_TERMS = 3
_LEAST_OVERLAP = 0.6


@dataclass(frozen=True)
class Meaning:
    """What two wordings of an instruction have in common."""

    bans: bool
    terms: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.bans} {' '.join(sorted(self.terms))}"

    def is_like(self, other: "Meaning") -> bool:
        if self.bans != other.bans or self._reverses(other):
            return False
        fewer, more = sorted((self.terms, other.terms), key=len)
        if len(fewer) == 1:  # "don't commit" is not "don't commit secrets", but "use tabs" is "use tabs, not spaces"
            return fewer == more or (not self.bans and fewer[0] == more[0])
        shared = len(set(fewer) & set(more))
        if shared == len(fewer):
            return len(more) - shared <= _MOST_EXTRA_TERMS
        return shared / len({*fewer, *more}) > _LEAST_OVERLAP

    def _reverses(self, other: "Meaning") -> bool:
        """As "tabs, not spaces" does "spaces, not tabs"."""
        return "not" in self.terms and "not" in other.terms and self.terms[0] != other.terms[0]


def in_prompt(prompt: str) -> list[str]:
    """Return the clauses that say how to work."""
    return [clause for clause in clauses.of_prompt(prompt) if _is_instruction(clause)]


def _is_instruction(clause: str) -> bool:
    if len(clause) > _LONGEST or _PARTICULAR.search(clause):
        return False
    return bool(_FORMS.match(clause) or _CHINESE_FORMS.search(clause)) and bool(meaning_of(clause).terms)


def asks_for(prompt: str, ban: Meaning) -> bool:
    """Return whether the prompt asks for just what the ban forbids."""
    if ban.terms[0] not in prompt.lower():
        return False
    return Meaning(False, ban.terms) in map(meaning_of, clauses.of_prompt(prompt))


def meaning_of(instruction: str) -> Meaning:
    contrasted = re.sub(r"(?:, not| instead of| rather than) ", " NOT ", instruction.lower())
    terms: list[str] = []
    for side in contrasted.split(" NOT "):
        if terms:
            terms.append("not")
        terms += [words.stem(word) for word in words.split(_LIGHT.sub(" ", side)) if word not in _SILENT]
    return Meaning(bool(_BANNING.search(instruction)), tuple(dict.fromkeys(terms)))


def grouped(meanings: list[Meaning]) -> list[list[Meaning]]:
    """Put each meaning with the first one before it that leads a group and is like it."""
    groups: dict[Meaning, list[Meaning]] = {}
    leaders_with: dict[str, list[Meaning]] = defaultdict(list)
    for meaning in meanings:
        near = (leader for term in meaning.terms for leader in leaders_with[term])
        if leader := next(filter(meaning.is_like, near), None):
            groups[leader].append(meaning)
            continue
        groups[meaning] = [meaning]
        for term in meaning.terms:
            leaders_with[term].append(meaning)
    return list(groups.values())
