"""Reading WHEN: a span back from now, or a date, as people type them. A date without an offset is local."""

import re
from contextlib import suppress
from datetime import MAXYEAR, datetime, timedelta

from harness.base import UsageError

_DAY = 86400
_UNITS = {
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": _DAY,
    "w wk wks week weeks": 7 * _DAY,
    "mo month months": 30 * _DAY,
    "y yr yrs year years": 365 * _DAY,
}
_SECONDS = {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_PART = r"(\d+(?:\.\d+)?)[ .]?([a-z]+)"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%b %Y", "%B %Y")


def start_of(text: str, now: float) -> float:
    """Return the moment that the text names, in seconds since 1970."""
    words = _words(text)
    if seconds := _span(words):
        return now - seconds
    today = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    date = _plain_date(words)
    moment = _named_day(words, today) or _date(date) or _date_without_year(date, today)
    if not moment:
        raise UsageError(f"{text!r} is not a time window or a date. Write it like 30m, 7d, yesterday or 2026-12-01.")
    return moment.timestamp() if moment.year > 1970 else 0


def end_of(text: str, now: float) -> float:
    """Return the moment at which what the text names is over: a day or a month counts whole."""
    start = datetime.fromtimestamp(start_of(text, now))
    words = _plain_date(_words(text))
    if _span(_words(text)) or ":" in words or start.year == MAXYEAR:
        return start.timestamp()
    if words == "this month" or re.fullmatch(r"\d{4}-\d\d?|[a-z]+ \d{4}", words):
        return (start + timedelta(days=31)).replace(day=1).timestamp()
    return (start + timedelta(days=7 if words == "this week" else 1)).timestamp()


def _words(text: str) -> str:
    """A capital M stands for months, as in systemd and ISO 8601, unless it follows hours."""
    if not re.search(r"\d ?[hH]", text):
        text = re.sub(r"(?<=\d) ?M(?![A-Za-z])", "mo", text)
    return " ".join(text.lower().replace(",", " ").split())


def _plain_date(words: str) -> str:
    """Return `the 15th of sept.` as `15 sep`."""
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(the|of)\b|(?<=[a-z])\.", " ", words)
    return " ".join("sep" if word == "sept" else word for word in words.split())


def _span(words: str) -> float:
    """Return the length of `1h30m`, `2 weeks ago` or `last month`, or 0 for anything else."""
    words = re.sub(r"^(the )?(last|past) (?=\d)|[ .]ago$", "", words)
    words = re.sub(r"^(the )?(last|past|an?) ", "1 ", words)
    if not re.fullmatch(f"(?:{_PART} ?)+", words, re.ASCII):
        return 0
    parts = re.findall(_PART, words)
    if any(unit not in _SECONDS for _, unit in parts):
        return 0
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def _named_day(words: str, today: datetime) -> datetime | None:
    days_back = {"today": 0, "yesterday": 1, "this week": today.weekday(), "this month": today.day - 1}
    for number, weekday in enumerate(_WEEKDAYS):
        days_back[weekday] = (today.weekday() - number) % 7
        days_back[f"last {weekday}"] = days_back[weekday] or 7
    return today - timedelta(days=days_back[words]) if words in days_back else None


def _date(words: str) -> datetime | None:
    for form in _DATES:
        with suppress(ValueError):
            return datetime.strptime(words, form)
    with suppress(ValueError):
        return datetime.fromisoformat(words.upper())
    return None


def _date_without_year(words: str, today: datetime) -> datetime | None:
    """Return the latest such day that has begun."""
    if not re.search("[a-z]", words):
        return None
    dates = (_date(f"{words} {year}") for year in (today.year, today.year - 1))
    return next((date for date in dates if date and date <= today), None)
