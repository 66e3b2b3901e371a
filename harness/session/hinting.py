"""Showing a session each note that bears on its work, once."""

from harness.base.text import fingerprint
from harness.memory import hints
from harness.project.messages import say
from harness.project.shapes import Slots
from harness.session.folder import Session


def for_prompt(session: Session, slots: Slots, prompt: str) -> str:
    shown = session.context["shown"]
    found = hints.for_prompt(session.project, slots["archive_after_days"], prompt)
    lines = _claim(session, [(entry_id, line) for entry_id, line in found if entry_id not in shown])
    return say("hints.prompt", lines=lines) if lines else ""


def for_edit(session: Session, slots: Slots, paths: list[str], agent: str) -> str:
    """A line of the manifest comes again here, because the manifest does not say which files it is about."""
    fresh = [path for path in paths if session.claim(f"edit-{session.epoch}-{fingerprint(agent + path)}")]
    found = hints.for_files(session.project, slots["archive_after_days"], fresh) if fresh else []
    lines = _claim(session, found, agent)
    return say("hints.edit", lines=lines) if lines else ""


def _claim(session: Session, found: list[tuple[str, str]], agent: str = "") -> str:
    lines: list[str] = []
    for entry_id, line in found:
        if len(lines) < hints.MOST_HINTS and session.claim(session.hint_flag(entry_id, agent)):
            lines.append(line)
    return "\n".join(lines)
