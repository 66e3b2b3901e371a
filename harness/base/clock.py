"""Times, which are UTC ISO 8601 strings and so sort as they compare, and deadlines."""

import signal
import time
from datetime import UTC, datetime

DAY = 86400
WALL_CLOCK = (signal.ITIMER_REAL, signal.SIGALRM)
PROCESSOR_TIME = (signal.ITIMER_VIRTUAL, signal.SIGVTALRM)


def stamp(seconds: float) -> str:
    """Return seconds since 1970 as a time, to the millisecond."""
    seconds = max(seconds, 0)
    to_the_second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
    milliseconds = int(seconds % 1 * 1000)
    return f"{to_the_second}.{milliseconds:03d}Z"


def now() -> str:
    return stamp(time.time())


def ago(seconds: float) -> str:
    return stamp(time.time() - seconds)


def since(text: str) -> str:
    """Return the time that WHEN names: a span such as `7d` or `2 weeks`, or a date such as `yesterday`."""
    from harness.base import when

    return stamp(when.start_of(text, time.time()))


def to_seconds(moment: object) -> float | None:
    """Return seconds since 1970, or None if it is not a time. A time with no offset is taken as UTC."""
    try:
        parsed = datetime.fromisoformat(str(moment).strip().upper())
        if parsed.tzinfo is None:
            parsed = parsed.replace(tzinfo=UTC)
        return parsed.timestamp()
    except (ValueError, OverflowError):
        return None


def normal(moment: object) -> str:
    """Return a stored time in the form that sorts, or "" if it is not a time."""
    if isinstance(moment, str) and moment[10:11] == "T" and moment[-1] == "Z" and moment[:4].isdigit():
        return moment
    seconds = to_seconds(moment) if moment else None
    return "" if seconds is None else stamp(seconds)


def local(moment: object, form: str) -> str:
    """Return a stored time as people are shown it, in their own time zone, or "" if it is not a time."""
    seconds = to_seconds(moment)
    return "" if seconds is None else time.strftime(form, time.localtime(seconds))


def to_the_minute(moment: object) -> str:
    return local(moment, "%Y-%m-%d %H:%M")


def to_the_day(moment: object) -> str:
    return local(moment, "%Y-%m-%d")


def age_in_words(seconds: float) -> str:
    for size, unit in ((DAY, "day"), (3600, "hour"), (60, "minute")):
        count = int(seconds // size)
        if count > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "under a minute ago"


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
