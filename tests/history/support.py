from itertools import count

from harness.base import clock
from harness.history import reading, search
from harness.history.terms import Question
from harness.session import audit
from harness.store import record as records
from harness.store import sessions

_TICKS = count()


def talk(project, session_id, *texts, days_old=1, host="claude"):
    """Record prompts and replies in turn."""
    parts = []
    for number, text in enumerate(texts):
        ts = clock.ago(days_old * clock.DAY - next(_TICKS) / 100)
        parts.append({"kind": "reply" if number % 2 else "prompt", "ts": ts, "text": text})
    record(project, session_id, parts, host)


def record(project, session_id, parts, host="claude"):
    sessions.update(records.of(project), session_id, host=host)
    audit.add_history(project, session_id, parts)


def filler(sentences, topic="ordinary"):
    return " ".join(f"Sentence {number} is about {topic} matters." for number in range(sentences))


def found(project, query, limit=10, **scope):
    return search.search(project, Question(query), search.Scope(**scope), limit, 1200)


def sessions_found(project, query, **scope):
    return list(dict.fromkeys(excerpt["session"] for excerpt in found(project, query, **scope)))


def all_text(project, session_id):
    return "\n".join(map(reading.text_of, passages(project, session_id)))


def passages(project, session_id):
    return reading.passages(session_id, reading.read(project, session_id))
