"""The hooks' part in learning: collect signals, and say when there is something to review. It starts nothing."""

from __future__ import annotations

import os

from harness.session import undo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.session.folder import Session

NEWS = "learning/news"  # exists while there are signals or patterns that Stop has not looked at


def before_prompt(session: Session) -> None:
    _collect(session, undone=undo.log_undone(session))


def after_turn(session: Session) -> str:
    undo.note_turn_end(session)
    _collect(session, undone=False)
    # Nobody reads a headless run's notice, unless a person has shown to be there.
    is_seen = not session.headless or session.summary.get("corrections")
    if not is_seen or not os.path.exists(session.project.personal(NEWS)):
        return ""
    from harness.learn import notices

    return notices.fresh(session)


def _collect(session: Session, *, undone: bool) -> None:
    corrections = session.summary.get("corrections")
    if (corrections and session.claim(f"signals-{corrections}")) or undone:
        from harness.base.locks import HOOK_PATIENCE
        from harness.learn import sources
        from harness.learn.signals import Signals

        Signals(session.project).add(sources.overrides(session), HOOK_PATIENCE)
