"""Made-up history. A session has about 17 passages, and its words are as unevenly frequent as those of real ones."""

import random
from itertools import accumulate

from harness.base import clock
from harness.project import Project
from harness.session import audit
from harness.store.steps import StoredPart

QUESTION = "why did the refund webhook retry the same invoice after we removed the cache lock in term77?"
_TURNS = 4
_VOCABULARY = 20_000
_REAL_WORDS = "error file fix remove cache cart lock delete retry token refund attempt queue webhook drop invoice mutex"
_RANKS_APART = 15  # so the commonest real word is in half the passages, and the rarest in one of twenty


def add(project: Project, session_ids: list[str]) -> None:
    chance = random.Random(len(session_ids))
    words = [f"term{_letters(rank)}" for rank in range(_VOCABULARY)]
    for number, word in enumerate([*_REAL_WORDS.split(), "term77"], 1):
        words[number * _RANKS_APART] = word
    weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length)) + "."

    for number, session_id in enumerate(session_ids):
        parts: list[StoredPart] = []
        for turn in range(_TURNS):
            ts = clock.ago(number * 3600 + (_TURNS - turn) * 60)
            parts.append({"kind": "prompt", "ts": ts, "text": prose(20)})
            parts.append({"kind": "edit", "ts": ts, "text": f"src/m{chance.randrange(500)}.py"})
            parts += [{"kind": "reply", "ts": ts, "text": prose(48)} for _ in range(10)]
        audit.add_history(project, session_id, parts)


def _letters(number: int) -> str:
    return "".join("bcdfgkmpvz"[int(digit)] for digit in str(number))
