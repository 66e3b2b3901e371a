"""Passages as an agent is shown them: dated, and quoted so that no line of one passes for ours or the user's."""

from harness.base.text import one_line, printable
from harness.history.shapes import Stretch
from harness.memory import entries

TITLE_LENGTH = 70


def quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in printable(text).splitlines() if line.strip())


def block(passage: Stretch, title: str) -> str:
    """Return a line that says where the passage is from, and its text."""
    facts = f"date={one_line(passage['ts'][:10])} session={passage['session']} turn={passage['turn']}"
    return f"[{passage['id']}] {facts} title={entries.quoted(title, TITLE_LENGTH)}\n{quoted(passage['text'])}"
