"""What the person types again and again: instructions, found by similarity, and reports of a failed check.

An instruction says how to work and an order says what to do now. Where a clause stands in its prompt and session, and
what the agent then did, tell them apart.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from statistics import mode
from typing import NamedTuple

from harness.base import fingerprint
from harness.base.steps import CallStep
from harness.history import reading
from harness.learn import contexts, reports, speech
from harness.learn.shapes import Shape, Signal
from harness.learn.signals import THRESHOLDS, Sighting
from harness.memory import words
from harness.project import Project
from harness.session import Session, audit, quoting
from harness.store import learning, steps
from harness.store import record as records
from harness.store.learning import SessionFacts

_LEAST_SIMILARITY = 0.7
_SESSIONS_PER_CHANCE_REPEAT = 50  # the more sessions, the more often a clause comes again by chance
_ENOUGH_SESSIONS = 6  # however many there are
_MOST_INSTRUCTIONS = 20
_JUDGED_SESSIONS = 10  # the latest of each group
_LONGEST = 300
_MOST_SENTENCES = 15  # a longer prompt is a description, or pasted
# An address, a number, a file, a skill, or a line from a terminal.
_PARTICULAR = re.compile(r"^[^\w`@]|://|#\d|\d\W*$|/[\w-]+\.\w|\[Image|(?:^|\s)[/$]\w")
_UNNAMED = set(words.terms("always anything avoid create ever give keep make prefer put run stop use write"))
_NEGATION = re.compile(r"\b(?:do ?n[o']?t|never|avoid|no more|stop \w+ing)\b|不要|不许|不准|禁止|^别", re.I)


class Meaning(NamedTuple):
    """What two wordings of a clause have in common."""

    bans: bool
    terms: tuple[str, ...]

    def is_like(self, other: "Meaning") -> bool:
        """The order of the terms counts, since "tabs, not spaces" is not "spaces, not tabs"."""
        matcher = SequenceMatcher(None, self.terms, other.terms)
        return self.bans == other.bans and matcher.ratio() >= _LEAST_SIMILARITY

    def shares_half_with(self, other: "Meaning") -> bool:
        """A quick test before the slow one."""
        return 2 * len(set(self.terms).intersection(other.terms)) > max(len(self.terms), len(other.terms))


class Prompt(NamedTuple):
    session: SessionFacts
    ts: str
    text: str
    is_first: bool
    sentences: list[str]

    def calls_around(self, project: Project) -> tuple[list[CallStep], list[CallStep], list[CallStep]]:
        """Return the calls before the prompt, those of the turn before it, and those of its own."""
        line = quoting.prompt_line(self.text)  # the log has only both ends of a long one
        turns: list[list[CallStep]] = [[]]
        own = 0
        for step in audit.steps(Session(project, self.session.id)):
            if step["kind"] == "call":
                turns[-1].append(step)
            elif step["kind"] == "prompt":
                own = len(turns) if (step["ts"], step["text"]) == (self.ts, line) else own
                turns.append([])
        return ([call for turn in turns[:own] for call in turn], turns[own - 1], turns[own]) if own else ([], [], [])


class Saying(NamedTuple):
    prompt: Prompt
    sentence: str
    text: str  # a clause of it, or all of it


def find(project: Project, earlier: list[Signal]) -> Iterator[Sighting]:
    """Yield a sighting for each session in which a repeated thing was said. `earlier` signals settle its hash."""
    sessions = learning.sessions(records.of(project))
    # A script repeats its prompt, and means nothing by that.
    typed = (prompt for session in sessions if not session.headless for prompt in _prompts(project, session))
    prompts = sorted(typed, key=lambda prompt: prompt.ts)
    hashes = {(each["session"], shape.get("quote")): each["context"] for each in earlier if (shape := each["shape"])}
    yield from _failed_checks(project, prompts)
    for sayings in islice(_instructions(project, prompts), _MOST_INSTRUCTIONS):
        known = (hashes.get((saying.prompt.session.id, fingerprint(saying.text))) for saying in sayings)
        bans, terms = meaning_of(sayings[0].text)  # a pattern's hash is made of these, so the form must not change
        named: Shape = {"kind": "instruction", "subject": f"{bans} {' '.join(sorted(set(terms) - _UNNAMED))}"}
        yield from _sightings(project, named, sayings, next(filter(None, known), ""))


def quote(project: Project, signal: Signal) -> str:
    """Return the words that a `said` signal points to, if their prompt is still on record."""
    wanted = signal["shape"].get("quote") if signal["shape"] else None
    prompts = _prompts(project, SessionFacts(signal["session"], "", False, ""), signal["ts"])
    texts = (text for prompt in prompts for each in prompt.sentences for text in (each, _bare(each), *_clauses(each)))
    return next((text for text in texts if fingerprint(text) == wanted), "")


def says(text: str, instruction: str) -> bool:
    """Return whether the text, or a clause of it, is like the instruction."""
    clauses = [clause for sentence in speech.sentences(text) for clause in _clauses(sentence)]
    return any(meaning_of(instruction).is_like(meaning_of(each)) for each in (text, *clauses))


def _prompts(project: Project, session: SessionFacts, only_at: str = "") -> list[Prompt]:
    parts = reading.completed(steps.parts(records.of(project), session.id, "prompt", "rewind"))
    typed = [(part["ts"], part["text"], part["origin"]) for part in parts if not part["agent"] and not part["rewound"]]
    if not parts:  # history is off, or the session is older than it
        log = audit.steps(Session(project, session.id))
        typed = [(step["ts"], step["text"], step["origin"]) for step in log if step["kind"] == "prompt"]
    own = [(ts, text) for ts, text, origin in typed if origin != "answer"]
    return [
        Prompt(session, ts, text, at == 0, speech.sentences(text))
        for at, (ts, text) in enumerate(own)
        if only_at in ("", ts)
    ]


def _sightings(project: Project, shape: Shape, sayings: list[Saying], known_hash: str = "") -> Iterator[Sighting]:
    for saying in _one_a_session(sayings):
        session = saying.prompt.session
        quoted: Shape = {**shape, "quote": fingerprint(saying.text)}
        feature = project.feature_of(session.branch)
        yield Sighting("said", session.id, saying.prompt.ts, session.id, feature, quoted, known_hash)


def _one_a_session(sayings: list[Saying]) -> list[Saying]:
    """Return each session's last."""
    return list({saying.prompt.session.id: saying for saying in sayings}.values())


def _failed_checks(project: Project, prompts: list[Prompt]) -> Iterator[Sighting]:
    by_kind = defaultdict(list)
    for prompt in prompts:
        for sentence in filter(reports.may_be_one, prompt.sentences):
            before, _, turn = prompt.calls_around(project)
            for kind in reports.kinds_reported(sentence, before, turn):
                by_kind[kind].append(Saying(prompt, sentence, sentence))
    repeated = {kind: said for kind, said in by_kind.items() if len(_one_a_session(said)) >= THRESHOLDS["said"]}
    calls = learning.calls_holding(records.of(project), ['"checks"']) if repeated else []
    ran = {(call.session, tuple(check["words"])) for call in calls for check in call.step["checks"]}
    runs = Counter(command for _, command in ran)
    for kind, sayings in repeated.items():
        if command := reports.usual_command(kind, runs, [saying.text for saying in sayings]):
            yield from _sightings(project, {"kind": "check", "subject": kind, "command": command}, sayings)


# Similar clauses


@lru_cache(maxsize=64)
def meaning_of(clause: str) -> Meaning:
    return Meaning(bool(_NEGATION.search(clause)), tuple(words.terms(re.sub(r"(?i)\bnever\b|\bdont\b", "", clause))))


def _bare(sentence: str) -> str:
    return speech.without_courtesy(sentence) + (sentence[-1] if speech.is_question(sentence) else "")


def _clauses(sentence: str) -> list[str]:
    return [_bare(sentence)] if speech.is_question(sentence) else speech.clauses(sentence)


def _sayings(prompt: Prompt) -> Iterator[Saying]:
    for sentence in prompt.sentences if len(prompt.sentences) <= _MOST_SENTENCES else []:
        leads_in = sentence.endswith((":", "："))
        if not leads_in and not speech.FOR_THE_MOMENT.search(sentence) and not reports.tells_of_a_failure(sentence):
            yield from (Saying(prompt, sentence, clause) for clause in _clauses(sentence))


def _could_instruct(clause: str) -> bool:
    if len(clause) > _LONGEST or _PARTICULAR.search(clause) or speech.only_assents(clause):
        return False
    length = quoting.length_in_words(clause)
    if length < 2 or (clause.isascii() and clause.istitle()):  # a name or a heading
        return False
    # Most of "does this need tests?" is words that say nothing.
    return len(meaning_of(clause).terms) >= (1 if length > 3 else 2)


def _grouped(meanings: list[Meaning]) -> list[list[Meaning]]:
    """Put each meaning with the first one before it that leads a group and is like it."""
    frequency = Counter(term for meaning in meanings for term in meaning.terms)
    groups: dict[Meaning, list[Meaning]] = {}
    leaders_with: dict[str, list[Meaning]] = defaultdict(list)
    for meaning in meanings:
        # Like meanings share over half of their terms, and so one from the rarer half of each.
        rarer = sorted(meaning.terms, key=lambda term: (frequency[term], term))[: math.ceil(len(meaning.terms) / 2)]
        near = (leader for term in rarer for leader in leaders_with[term] if leader.shares_half_with(meaning))
        leader = next(filter(meaning.is_like, near), meaning)
        groups.setdefault(leader, []).append(meaning)
        for term in rarer if leader is meaning else []:
            leaders_with[term].append(meaning)
    return list(groups.values())


def _instructions(project: Project, prompts: list[Prompt]) -> Iterator[list[Saying]]:
    """Yield the sayings of each instruction, oldest first. That of the most sessions comes first."""
    by_meaning: dict[Meaning, list[Saying]] = defaultdict(list)
    times_said: Counter[Meaning] = Counter()
    for saying in (saying for prompt in prompts for saying in _sayings(prompt)):
        meaning = meaning_of(saying.text)
        times_said[meaning] += 1
        if _could_instruct(saying.text):
            by_meaning[meaning].append(saying)
    repeated = []
    by_chance = len({prompt.session.id for prompt in prompts}) // _SESSIONS_PER_CHANCE_REPEAT
    needed = max(THRESHOLDS["said"], min(by_chance, _ENOUGH_SESSIONS))
    for group in _grouped(sorted(by_meaning, key=lambda meaning: (-len(by_meaning[meaning]), len(meaning.terms)))):
        sayings = sorted((saying for each in group for saying in by_meaning[each]), key=lambda each: each.prompt.ts)
        # A "don't commit" is meant for the moment, if "commit" is said more often.
        is_outweighed = group[0].bans and times_said[group[0]._replace(bans=False)] > len(sayings)
        if len(_one_a_session(sayings)) >= needed and _open_alike(sayings) and not is_outweighed:
            repeated.append(sayings)
    proposed = set()
    for sayings in sorted(repeated, key=lambda sayings: -len(_one_a_session(sayings))):
        worded = _as_whole_sentence(sayings)
        wording = mode(saying.text for saying in worded)
        judged = _one_a_session(sayings)[-_JUDGED_SESSIONS:]
        # Even an instruction is at times typed alone, or with a chore.
        if wording not in proposed and sum(_is_order(project, saying) for saying in judged) * 5 < len(judged) * 2:
            proposed.add(wording)
            yield worded


def _open_alike(sayings: list[Saying]) -> bool:
    """Remarks on one topic share their terms too, but an instruction keeps its verb, or stays a question."""
    openings = Counter("?" if speech.is_question(each.text) else words.split(each.text)[0] for each in sayings)
    return max(openings.values()) * 2 >= len(sayings)


def _as_whole_sentence(sayings: list[Saying]) -> list[Saying]:
    """If the clause mostly comes in the very same sentence, and that holds no order, it is the instruction."""
    [(commonest, count)] = Counter(_bare(saying.sentence) for saying in sayings).most_common(1)
    if count * 2 <= len(sayings) or not all(map(_could_instruct, _clauses(commonest))):
        return sayings
    return [each._replace(text=commonest) if _bare(each.sentence) == commonest else each for each in sayings]


# Instruction or order


def _is_order(project: Project, saying: Saying) -> bool:
    """An instruction rides on a task, or follows up on work that the agent took for done."""
    prompt, sentence, text = saying
    if speech.states_a_rule(sentence):
        return False
    before, last_turn, turn = prompt.calls_around(project)
    runs_git = any(run[:1] == ["git"] for call in turn for run in call["runs"])
    is_chore = runs_git and not any(call["edits"] for call in turn)
    if is_chore or _names_its_command(text, turn):
        return True
    task = prompt.text[: max(prompt.text.find(text), 0)]
    if words.terms(task) and not speech.only_assents(task) and not speech.is_question(text):
        return False  # it rides on that task, whereas a question would be about it
    if prompt.is_first or not quoting.is_telling(sentence):
        return True
    return bool(before or turn) and not any(call["edits"] for call in last_turn)


def _names_its_command(clause: str, turn: list[CallStep]) -> bool:
    """As "create a draft PR" does `gh pr create --draft`. Staging and checks follow any work."""
    commands = [run for call in turn for run in contexts.without_routine(call["runs"])]
    ran = {words.stem(word.lstrip("-")) for command in commands for word in command[:4]}
    terms = meaning_of(clause).terms
    return terms[0] in ran and len(ran.intersection(terms)) * 2 >= len(terms)
