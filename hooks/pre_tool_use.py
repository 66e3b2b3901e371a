#!/usr/bin/env python3
"""PreToolUse: guard the call, log it, and give the model what it needs to know just now."""

import _signal  # type: ignore[import-not-found]  # `signal` builds its enums at import, which the benchmark shows

from harness.guard.screening import Screening
from harness.hooks.run import Hook, main
from harness.project import health
from harness.session import audit, budget

# A host gives the hook ten seconds, and then lets the call through.
_SECONDS_TO_GUARD = 4
_SECONDS_FOR_THE_REST = 2


class _OutOfTime(BaseException):
    """Not an `Exception`, so that it passes the handlers of crashes."""


class _Deadline:
    """`with _Deadline(seconds) as deadline`: the block is left when the time is up, and `deadline.missed` tells so."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.missed = False

    def __enter__(self) -> "_Deadline":
        _signal.signal(_signal.SIGALRM, self._interrupt)
        _signal.setitimer(_signal.ITIMER_REAL, self._seconds)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        self.missed = isinstance(error, _OutOfTime)
        return self.missed

    def _interrupt(self, number: int, frame: object) -> None:
        raise _OutOfTime


def handle(hook: Hook) -> None:
    screening = Screening(hook.session, hook.event, hook.reply)
    with hook.part("guard"):
        with _Deadline(_SECONDS_TO_GUARD) as guarding:
            screening.run(hook.slots)
        if guarding.missed:
            screening.give_up(hook.slots)
    with _Deadline(_SECONDS_FOR_THE_REST) as rest:
        _log_and_inform(hook, screening)
    if rest.missed:
        health.report(hook.project, "pre-tool-use", "Ran out of time to log a call, or to give hints.", harmless=True)


def _log_and_inform(hook: Hook, screening: Screening) -> None:
    if hook.wants("audit"):
        with hook.part("audit"):
            audit.log_request(hook.session, hook.event, screening.decision, screening.rules)
    if hook.reply.deny:
        return
    if screening.edits:
        _before_edit(hook, screening.edits)
    if hook.wants("budget") and not hook.event.agent:
        _advise(hook)


def _before_edit(hook: Hook, edits: list[str]) -> None:
    if hook.wants("hints"):
        from harness.session import hinting

        with hook.part("hints"):
            paths = [hook.project.relative(path) for path in edits]
            hook.tell_model(hinting.for_edit(hook.session, hook.slots, paths, hook.event.agent))
    if hook.wants("learn"):
        from harness.session import undo

        with hook.part("signals"):
            undo.note_before(hook.session, edits)


def _advise(hook: Hook) -> None:
    current = budget.of_session(hook.session, hook.slots)
    if current.has_reached(hook.slots["budget_thresholds"][0]):
        from harness.session import menus

        hook.tell_model(menus.advisory(hook.session, hook.slots, current))


if __name__ == "__main__":
    main("pre-tool-use", handle)
