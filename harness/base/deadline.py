"""Leaving a block of code when its time is up."""

import signal

WALL_CLOCK = (signal.ITIMER_REAL, signal.SIGALRM)
PROCESSOR_TIME = (signal.ITIMER_VIRTUAL, signal.SIGVTALRM)


class _OutOfTime(BaseException):
    """Not an `Exception`, so that it passes the handlers of crashes."""


class Deadline:
    """`with Deadline(seconds) as deadline`: the block is left when the time is up, and `deadline.missed` tells so.

    Blocks nest if their clocks differ. Only the main thread gets signals, so in any other the block has no limit.
    """

    def __init__(self, seconds: float, clock: tuple[int, int] = WALL_CLOCK) -> None:
        self._seconds = seconds
        self._timer, self._signal = clock
        self._is_set = False
        self.missed = False

    def __enter__(self) -> "Deadline":
        try:
            signal.signal(self._signal, self._interrupt)
        except ValueError:
            return self
        self._is_set = True
        signal.setitimer(self._timer, self._seconds)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if self._is_set:
            signal.setitimer(self._timer, 0)
        self.missed = isinstance(error, _OutOfTime) and error.args == (self,)
        return self.missed

    def _interrupt(self, number: int, frame: object) -> None:
        raise _OutOfTime(self)
