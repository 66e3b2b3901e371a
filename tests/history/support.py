from itertools import count

from harness.base import clock
from harness.history import cutting, recording, search, store
from harness.history.question import Question

_TICKS = count()


def talk(project, session_id, *texts, days_old=1, host="claude"):
    """Record prompts and replies in turn."""
    parts = []
    for number, text in enumerate(texts):
        ts = clock.ago(days_old * clock.DAY - next(_TICKS) / 100)
        parts.append({"kind": "reply" if number % 2 else "prompt", "ts": ts, "text": text})
    recording.append(project, session_id, host, parts)


def filler(sentences, topic="ordinary"):
    return " ".join(f"Sentence {number} is about {topic} matters." for number in range(sentences))


def found(project, query, limit=10, **scope):
    return search.search(project, Question(query), search.Scope(**scope), limit, 1200)


def sessions_found(project, query, **scope):
    return list(dict.fromkeys(excerpt["session"] for excerpt in found(project, query, **scope)))


def all_text(project, session_id):
    return "\n".join(map(cutting.text_of, store.passages(project, session_id)))
