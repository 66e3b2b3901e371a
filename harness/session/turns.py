"""Opening and closing a turn, and what the agent writes in it."""

import time

from harness.base import clock, steps
from harness.base.redact import redact, redacted_line
from harness.hosts.events import Event
from harness.project import say
from harness.session import COMPACTED, Notes, Session, quoting
from harness.session.catch_up import catch_up, feed
from harness.store.sessions import Sections

_LONGEST_PROMPT = 100_000
_LONGEST_WAIT = 0.2
_LONGEST_REPLY = 100_000
_LINE_LIMIT = 1500


def begin(session: Session, event: Event) -> None:
    """Save the prompt, which reaches the transcript only after this hook."""
    step = steps.prompt(redact(event.prompt[:_LONGEST_PROMPT]), len(event.prompt))
    step["ts"] = clock.now()
    turn = {
        "ts": step["ts"],
        "prompt": quoting.prompt_line(step["text"]),
        "asked": quoting.read_prompt(step["text"]),
        "prompts_before": session.summary["prompts"],
        "recall_typed": any(name in ("recall", "harness-recall") for name in event.typed_skills),
    }
    with session.record.writing():
        session.save_turn(turn)
        if not session.transcript:
            feed(session, step)
        session.mark_work(clock.to_seconds(step["ts"]))


def in_context_since(session: Session) -> str:
    """Return the time of the last compaction, or "" if the model still has all of the session's turns."""
    return session.flag_text(COMPACTED)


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
    if session.headless is not False or turn["nudged"] or last_note_time(session) > turn["ts"]:
        return ""
    session.mark_nudged()
    return say("start.enforce", harness=session.command)


def write_notes(session: Session, sections: Sections) -> str:
    """Replace the given sections of the scratchpad, and return their time. An empty text clears one."""
    from harness.project import inbox

    now = clock.now()
    notes: Notes = {}
    for name, lines in sections.items():
        notes[name] = {"ts": now, "lines": [redacted_line(line, _LINE_LIMIT) for line in lines]}
    pending: inbox.PendingNotes = {"session": session.id, "notes": notes}
    inbox.write_or_leave(session.project, lambda: session.add_notes(notes), "notes", pending)
    return now


def last_note_time(session: Session) -> str:
    return max((note["ts"] for note in session.notes.values()), default="")
