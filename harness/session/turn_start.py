"""Opening a turn."""

from harness.base import clock, steps
from harness.base.redact import redact
from harness.hosts.events import Event
from harness.session import branches, quoting
from harness.session.catch_up import feed
from harness.session.folder import Session

_LONGEST_PROMPT = 100_000


def begin(session: Session, event: Event) -> None:
    """Save the prompt, which reaches the transcript only after this hook."""
    step = steps.prompt(redact(event.prompt[:_LONGEST_PROMPT]), len(event.prompt))
    step["ts"] = clock.now()
    asked = quoting.read_prompt(step["text"])
    recall_typed = any(name in ("recall", "harness-recall") for name in event.typed_skills)
    with session.record.writing():
        session.begin_turn(step["ts"], quoting.prompt_line(step["text"]), asked, recall_typed=recall_typed)
        if not session.transcript:
            feed(session, step)
        branches.mark(session)
