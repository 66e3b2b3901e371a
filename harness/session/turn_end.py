"""Closing a turn."""

from __future__ import annotations

import time

from harness.base import clock
from harness.hosts.parsing import reply_step
from harness.project.messages import say
from harness.session.catch_up import catch_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.base.shapes import Json
    from harness.session.folder import Session

_LONGEST_WAIT = 0.2


def fold(session: Session, last_reply: str) -> Json:
    """The last reply comes from the payload, because a terminal session writes it down a little later."""
    summary, reply = catch_up(session), reply_step(last_reply)
    if reply["text"] and not session.read("turn").get("nudged"):
        session.update("turn", answer=reply | {"ts": max(clock.now(), summary["prompt_ts"])})
    return summary


def await_reply(session: Session, last_reply: str) -> bool:
    """Wait for the row that holds the turn's last token count. True if it was missing and has come."""
    gist, deadline = reply_step(last_reply)["text"], time.monotonic() + _LONGEST_WAIT
    if not gist or not session.transcript or session.headless or session.summary.get("last_said") == gist:
        return False
    while time.monotonic() < deadline:
        time.sleep(0.02)
        if catch_up(session).get("last_said") == gist:
            return True
    return False


def rewrite_request(session: Session) -> str:
    """Only when a person is known to be there: in a headless run the follow-up would replace the answer."""
    from harness.session import notes

    turn = session.read("turn")
    if session.headless is not False or turn.get("nudged") or notes.last_written(session) > turn.get("ts", ""):
        return ""
    session.update("turn", nudged=True)
    return say("start.enforce", harness=session.command)
