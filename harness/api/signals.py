"""Telling `harness learn` how memory is used. A signal that cannot be saved never fails the call."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from harness.api.projects import read_memory
from harness.base import HarnessError
from harness.project import slots

if TYPE_CHECKING:
    from harness.learn.signals import Sighting
    from harness.memory.shapes import Entry
    from harness.project import Project
    from harness.session import Session


def record_regrets(project: Project) -> None:
    """Record the failures and superseded decisions in memory. `harness learn` finds a missed one by itself."""
    if _is_learning(project):
        from harness.learn import signals

        _try_to_save(project, signals.regrets_in_memory(project, read_memory(project).entries))


def record_fetch(project: Project, session: Session | None, entry: Entry) -> None:
    if _is_learning(project):
        from harness.learn import signals

        session_id = session.id if session else None
        _try_to_save(project, [signals.memory_ref(project, session_id, entry)])


def _is_learning(project: Project) -> bool:
    return slots.wants(slots.current(project), "learn")


def _try_to_save(project: Project, sightings: list[Sighting]) -> None:
    from harness.learn.signals import Signals

    with contextlib.suppress(OSError, HarnessError):
        Signals(project).add(sightings)
