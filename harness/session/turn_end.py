"""Closing a turn."""

import time

from harness.base import clock
from harness.base.redact import redact
from harness.project.messages import say
from harness.session import notes, quoting
from harness.session.catch_up import catch_up
from harness.session.folder import Session

_LONGEST_WAIT = 0.2
_LONGEST_REPLY = 100_000


def note_reply(session: Session, last_reply: str) -> None:
    """The last reply comes from the payload, because a terminal session writes it down a little later."""
    answer = quoting.of_reply(redact(last_reply[:_LONGEST_REPLY]), max(clock.now(), session.summary["prompt_ts"]))
    if answer["text"] and not session.turn["nudged"]:
        session.note_answer(answer)


def await_reply(session: Session, last_reply: str) -> bool:
    """Wait for the row that holds the turn's last token count. Return True if it was missing and has come."""
    opening = quoting.reply_gist(redact(last_reply[:_LONGEST_REPLY]))
    if not opening or not session.transcript or session.headless or session.summary["last_said"] == opening:
        return False
    deadline = time.monotonic() + _LONGEST_WAIT
    while time.monotonic() < deadline:
        time.sleep(0.02)
        if catch_up(session)["last_said"] == opening:
            return True
    return False


def rewrite_request(session: Session) -> str:
    """Ask only when a person is known to be there: in a headless run the follow-up would replace the answer."""
    turn = session.turn
    if session.headless is not False or turn["nudged"] or notes.last_written(session) > turn["ts"]:
        return ""
    session.mark_nudged()
    return say("start.enforce", harness=session.command)
