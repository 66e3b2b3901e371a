"""What the person says again and again. It is read afresh from history, so their words are kept nowhere else."""

from collections import Counter, defaultdict
from typing import NamedTuple

from harness.base.steps import CallStep
from harness.history import reading
from harness.learn import instructions, reports, sources
from harness.learn.fitness import Deed, Record
from harness.learn.instructions import Meaning
from harness.learn.shapes import Context, Shape
from harness.learn.signals import THRESHOLDS, Sighting, Signals, Topic
from harness.session import Session, quoting
from harness.store import record as records
from harness.store import steps


class _Saying(NamedTuple):
    session: Session
    ts: str
    text: str


def signals_of(record: Record) -> Signals:
    """Return the stored signals together with the `said` ones. Nothing is written."""
    signals = Signals(record.project)
    signals.include(topics(record))
    return signals


def topics(record: Record) -> list[Topic]:
    """Return the instructions, and the reports of a failed check, that came in enough sessions."""
    ids = {*steps.history_states(records.of(record.project)), *(session.id for session in record.sessions)}
    sessions = [Session(record.project, session_id) for session_id in sorted(ids)]
    # A script repeats its prompt, and means nothing by that.
    prompts = [prompt for session in sessions if not session.headless for prompt in _prompts_of(record, session)]
    return _instructions(prompts) + _failed_checks(record, prompts)


def _prompts_of(record: Record, session: Session) -> list[_Saying]:
    parts = reading.read(record.project, session.id)
    if not parts:  # history is off, or the session is older than it
        return [_Saying(session, step["ts"], step["text"]) for step in record.log(session) if step["kind"] == "prompt"]
    own = [part for part in parts if part["kind"] == "prompt" and not part["agent"] and not part["rewound"]]
    return [_Saying(session, part["ts"], part["text"]) for part in own]


def _instructions(prompts: list[_Saying]) -> list[Topic]:
    by_meaning: dict[Meaning, list[_Saying]] = defaultdict(list)
    for prompt in prompts:
        for text in instructions.in_prompt(prompt.text):
            by_meaning[instructions.meaning_of(text)].append(prompt._replace(text=text))
    commonest_first = sorted(by_meaning, key=lambda meaning: (-len(by_meaning[meaning]), len(meaning.terms)))
    found = []
    for group in instructions.grouped(commonest_first):
        sayings = [saying for meaning in group for saying in by_meaning[meaning]]
        if _is_repeated(sayings) and not _is_outweighed(group[0], sayings, prompts):
            first = min(sayings, key=lambda saying: saying.ts)  # so that later wordings do not rename it
            shape: Shape = {"kind": "instruction", "subject": instructions.meaning_of(first.text).name}
            found.append(_topic(shape, {"kind": "instruction", "subject": ""}, sayings))
    return found


def _is_outweighed(meaning: Meaning, sayings: list[_Saying], prompts: list[_Saying]) -> bool:
    """A "don't commit" is meant for the moment, if "commit" is said more often."""
    return meaning.bans and sum(instructions.asks_for(prompt.text, meaning) for prompt in prompts) > len(sayings)


def _failed_checks(record: Record, prompts: list[_Saying]) -> list[Topic]:
    found = []
    for kind, sayings in _reports_by_kind(record, prompts).items():
        if not _is_repeated(sayings):
            continue
        checks = (
            [check for call in _calls_in(record.log(each)) for check in call["checks"]] for each in record.sessions
        )
        if command := reports.usual_command(kind, checks, [saying.text for saying in sayings]):
            found.append(_topic({"kind": "check", "subject": kind}, {"kind": "check", "subject": command}, sayings))
    return found


def _reports_by_kind(record: Record, prompts: list[_Saying]) -> dict[str, list[_Saying]]:
    by_kind = defaultdict(list)
    for prompt in prompts:
        if not reports.may_be_in(prompt.text):
            continue
        before, after = _calls_around(record, prompt)
        for kind, sentence in reports.in_prompt(prompt.text, before, after).items():
            by_kind[kind].append(prompt._replace(text=sentence))
    return by_kind


def _calls_around(record: Record, prompt: _Saying) -> tuple[list[CallStep], list[CallStep]]:
    """Return the calls before the prompt, and those of its turn. The log has only both ends of a long one."""
    log = record.log(prompt.session)
    starts = [at for at, step in enumerate(log) if step["kind"] == "prompt"]
    line = quoting.prompt_line(prompt.text)
    for at, end in zip(starts, [*starts[1:], len(log)], strict=False):
        if log[at]["ts"] == prompt.ts and log[at].get("text") == line:
            return _calls_in(log[:at]), _calls_in(log[at:end])
    return [], []


def _calls_in(deeds: list[Deed]) -> list[CallStep]:
    return [step for step in deeds if step["kind"] == "call"]


def _is_repeated(sayings: list[_Saying]) -> bool:
    return len({saying.session.id for saying in sayings}) >= THRESHOLDS["said"]


def _topic(shape: Shape, context: Context, sayings: list[_Saying]) -> Topic:
    """Return the topic with one signal for each session, and its commonest wording first."""
    in_order = sorted(sayings, key=lambda saying: saying.ts)
    last_of_each = {saying.session.id: saying for saying in in_order}
    sightings = [
        Sighting("said", session_id, saying.ts, session_id, sources.feature_of(saying.session), shape)
        for session_id, saying in last_of_each.items()
    ]
    counts = Counter(saying.text.lower() for saying in sayings)
    spellings = {saying.text.lower(): saying.text for saying in in_order}
    wordings = sorted(counts, key=lambda text: (-counts[text], -len(text)))
    return Topic(context, sightings, [spellings[text] for text in wordings])
