"""Rows of recent transcripts that the parser could not read, which is how a host's new format shows."""

from collections.abc import Iterator

from harness.base import counted
from harness.install.shapes import Finding
from harness.project import Project
from harness.session import latest_sessions
from harness.store import sessions

_MOST_SESSIONS = 50


def rows_are_readable(project: Project) -> Iterator[Finding]:
    recent = latest_sessions(project, _MOST_SESSIONS)[::-1]
    skipped = {session.transcript: sessions.unreadable_rows(session.record, session.id) for session in recent}
    paths = [path for path, rows in skipped.items() if rows]
    if paths:
        rows = counted(sum(skipped.values()), "row")
        yield Finding(
            what=f"Could not read {rows} of {counted(len(paths), 'recent transcript')}, the latest in {paths[-1]}.",
            fix="The file is damaged, or the host's format has changed. If it goes on, upgrade harness or report it.",
        )
