"""The hooks' part in learning: collect signals, and say when there is something to review. It starts nothing."""

from harness.session import Session, undo
from harness.store import sessions
from harness.store.sessions import LEARNING_NEWS, PROJECT

# A prompt with none of these states no lasting rule, and spares the hook the code that reads its form.
_CUES = (
    *("always", "never", " ever ", "now on", "here on", "going forward", "future", "whenever you", "time you"),
    *("anymore", "any more", "prefer ", "s, it ", "s - it ", "s, they ", "s - they ", "s because "),
    *("以后", "今后", "往后", "从现在", "不要再", "别再", "永远", "一律", "始终", "总是", "每次"),
)


def before_prompt(session: Session) -> None:
    """Store the signals of new corrections, and of edits that the person has undone."""
    has_undone = undo.log_undone(session)
    if _claim_new_corrections(session) or has_undone:
        _store_overrides(session)


def offer_to_keep(session: Session, prompt: str) -> str:
    """Return the line that tells the model how to offer to keep a lasting rule, if the prompt states one."""
    lowered = prompt.lower()
    if not any(cue in lowered for cue in _CUES):
        return ""
    from harness.learn import lasting
    from harness.project import say

    return say("learn.offer", harness=session.command) if lasting.is_stated_in(prompt) else ""


def after_turn(session: Session) -> str:
    """Store the signals of new corrections, and return what to tell the user."""
    undo.note_turn_end(session)
    if _claim_new_corrections(session):
        _store_overrides(session)
    # Nobody reads a headless run's notice, unless a person has shown to be there.
    if session.headless and not session.summary["corrections"]:
        return ""
    if sessions.flag(session.record, PROJECT, LEARNING_NEWS) is None:
        return ""
    from harness.learn import notices

    return notices.fresh(session)


def _claim_new_corrections(session: Session) -> bool:
    corrections = session.summary["corrections"]
    return corrections > 0 and session.claim(f"signals-{corrections}")


def _store_overrides(session: Session) -> None:
    from harness.learn import sources
    from harness.learn.signals import Signals

    Signals(session.project).add(sources.overrides(session))
