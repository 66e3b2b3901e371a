"""The person's own words about a pattern. They are looked up each time, and go when their session is forgotten."""

from collections import Counter
from collections.abc import Sequence

from harness.base import clock, one_line
from harness.learn import instructions, sources, speech
from harness.learn.fitness import Deed, Record
from harness.learn.shapes import LedgerEntry, Signal
from harness.learn.signals import Signals
from harness.session import Session
from harness.session.quoting import QUESTION_MARKS

_RIGHT_AFTER_SECONDS = 1800
_LONGEST = 300


def of_entry(entry: LedgerEntry, signals: Signals, record: Record) -> list[str]:
    """Return what the person said, the fittest as a reason first."""
    if entry["type"] == "said":
        topic = signals.topics.get(entry["hash"])
        return topic.wordings if topic else []
    own = [signal for signal in signals.read() if signal["context"] == entry["hash"] and signal["type"] == "override"]
    return with_overrides(own, signals, record)


def with_overrides(own: list[Signal], signals: Signals, record: Record) -> list[str]:
    """Return what was typed with or right after these overrides: orders first, and questions last."""
    newest_first = [text for signal in reversed(own) if (text := _with_override(signals, record, signal))]
    counts = Counter(newest_first)
    return sorted(counts, key=lambda text: (is_question(text), not instructions.in_prompt(text), -counts[text]))


def is_question(text: str) -> bool:
    return text.endswith(QUESTION_MARKS) and not speech.is_request(text)


def _with_override(signals: Signals, record: Record, signal: Signal) -> str:
    session = Session(record.project, signal["session"])
    log = record.log(session)
    for at, step in enumerate(log):
        if _is_override(step) and signal["id"] in signals.ids_of(sources.overrides(session, [step])):
            return _next_words(log[at + 1 :], step["ts"])
    return ""


def _is_override(step: Deed) -> bool:
    return step["kind"] == "undo" or (step["kind"] == "call" and step["outcome"] == "refused")


def _next_words(following: Sequence[Deed], since: str) -> str:
    """Return the next prompt, unless the agent went on working before it, or it came much later or says nothing."""
    step = next((step for step in following if not _is_override(step)), None)
    if step is None or step["kind"] != "prompt" or step["origin"] in ("command", "answer"):
        return ""
    waited = (clock.to_seconds(step["ts"]) or 0) - (clock.to_seconds(since) or 0)
    if step["origin"] != "refusal" and waited > _RIGHT_AFTER_SECONDS:
        return ""
    words = speech.own_words(step["text"])
    return "" if speech.only_assents(words) else one_line(words, _LONGEST)
