"""The hooks' part in learning: collect signals, and say when there is something to review. It starts nothing.

Most turns have no news, so the rest of this package is imported only where it is needed.
"""

import json
import os
from collections.abc import Iterator

from harness import hosts
from harness.base import clock, files, fingerprint, jsonl, one_line
from harness.base.steps import TOOK_EFFECT
from harness.project import say
from harness.session import Session, audit
from harness.store import sessions
from harness.store.sessions import LEARNING_NEWS, PROJECT

# A prompt with none of these states no rule for the future, and spares the hook the code that reads its form.
_CUES = (
    *("always", "never", " ever ", "now on", "here on", "going forward", "future", "whenever you", "time you"),
    *("anymore", "any more", "prefer ", "s, it ", "s - it ", "s, they ", "s - they ", "s because "),
    *("以后", "今后", "往后", "从现在", "不要再", "别再", "永远", "一律", "始终", "总是", "每次"),
)
_BEFORE_FLAG = "before-"
_TOLD_FLAG = "learn-told-"
_SAMPLE = 128 * 1024
_MOST_FILES = 20


def before_prompt(session: Session) -> None:
    """Store the signals of new corrections, and of edits that the person has undone."""
    _store_new_overrides(session, has_undone=_log_undone(session))


def offer_to_keep(session: Session, prompt: str) -> str:
    """Return the line that tells the model how to offer to keep a rule for the future, if the prompt states one."""
    lowered = prompt.lower()
    if not any(cue in lowered for cue in _CUES):
        return ""
    from harness.learn import speech

    return say("learn.offer", harness=session.command) if speech.states_a_rule(prompt) else ""


def after_turn(session: Session) -> str:
    """Store the signals of new corrections, and return what to tell the user."""
    if befores := _befores(session):  # what the agent itself put back is no change
        session.note_changed_files({path: content for path, content in befores.items() if _content(path) != content})
    _store_new_overrides(session)
    # Nobody reads a headless run's notice, unless a person has shown to be there.
    if session.headless and not session.summary["corrections"]:
        return ""
    if sessions.flag(session.record, PROJECT, LEARNING_NEWS) is None:
        return ""
    sessions.release(session.record, PROJECT, LEARNING_NEWS)
    return "\n".join(_notices(session))


def _store_new_overrides(session: Session, *, has_undone: bool = False) -> None:
    corrections = session.summary["corrections"]
    if (corrections and session.claim(f"signals-{corrections}")) or has_undone:
        from harness.learn import signals

        signals.Signals(session.project).add(signals.overrides(session))


def _notices(session: Session) -> Iterator[str]:
    """Name what has lately got the evidence for a pattern and has none yet, and a review that is due. Each once."""
    from harness.learn import signals
    from harness.learn.ledger import Ledger
    from harness.store import learning

    record = session.record
    ledger = Ledger(session.project)
    flags = sessions.flags(record, PROJECT, "")
    subjects = []
    for candidate in signals.ranked(learning.signals_like_recent(record, session.id, clock.ago(clock.DAY))):
        told = _TOLD_FLAG + fingerprint(candidate.id)
        needs = f"learn-needs-{candidate.id}"  # so many signals. Until then the log need not be searched again
        context = candidate.context()
        if not context or candidate.type == "said" or ledger.id_of(candidate.id) or told in flags:
            continue
        if len(candidate.signals) < int(flags.get(needs, 0)):
            continue
        if lacking := signals.lacking(session.project, candidate, context):
            sessions.set_flag(record, PROJECT, needs, str(len(candidate.signals) + lacking))
        elif sessions.claim(record, PROJECT, told):
            subjects.append(context["subject"])
    if subjects:
        skill = hosts.facts(session.host).SKILL_PREFIX
        yield say("learn.threshold", context=one_line(", ".join(subjects), 160), skill=skill)
    pending = [key for key in ledger.pending(session.id) if ledger.entries[key].get("answer") != "rejected"]
    if ledger.is_review_due(pending) and sessions.claim(record, PROJECT, _TOLD_FLAG + fingerprint(pending[-1])):
        yield say("learn.review-due")


# Noticing that the person put a file back as it was before the agent's turn.


def note_before_edit(session: Session, paths: list[str]) -> None:
    """Record each file as it is before the turn's first edit of it."""
    for path in paths[:_MOST_FILES]:
        flag = f"{_BEFORE_FLAG}{fingerprint(path)}"
        if not session.has(flag):
            before = {"path": path, "content": _content(path), "branch": session.project.branch}
            session.claim(flag, json.dumps(before))


def _log_undone(session: Session) -> bool:
    """Log the files that are back as they were. Return whether there were any."""
    befores = _befores(session)
    turn = session.turn
    changed = turn["changed"]
    if befores and not turn["stopped"]:
        edited_once = _edited_once_by_tool(session, turn["ts"])
        changed = {path: content for path, content in befores.items() if path in edited_once}
    undone = [path for path, content in changed.items() if path in befores and _content(path) == content]
    if undone:
        audit.log_steps(session, [{"kind": "undo", "ts": clock.now(), "inherited": False, "edits": undone}])
    if session.flags(_BEFORE_FLAG):
        session.release_all(_BEFORE_FLAG)
    return bool(undone)


def _befores(session: Session) -> dict[str, str]:
    """A switch of branch is no verdict on an edit, so other branches' files are left out."""
    rows = [jsonl.parse(before) or {} for before in session.flags(_BEFORE_FLAG).values()]
    return {row["path"]: row["content"] for row in rows if row.get("branch") == session.project.branch}


def _edited_once_by_tool(session: Session, since: str) -> list[str]:
    """After an interrupt nobody saw the files. The agent cannot have put back one that it edited just once."""
    calls = [step for step in audit.steps(session, since) if step["kind"] == "call" and step["outcome"] in TOOK_EFFECT]
    if any("change" in call["acts"] and not call["edits"] for call in calls):
        return []
    edits = [path for call in calls for path in call["edits"]]
    by_tool = [path for call in calls if not call["shell"] for path in call["edits"]]
    return [path for path in by_tool if edits.count(path) == 1]


def _content(path: str) -> str:
    if not os.path.isfile(path):
        return "absent"
    try:
        with open(path, "rb") as file:
            return f"{files.size(path)}:{fingerprint(file.read(_SAMPLE))}"
    except OSError:
        return "unreadable"
