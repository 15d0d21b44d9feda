"""A date as it is typed after `--since` or `--before`. A day or a period means its start, in local time.

Unlike a query's time words, which only hint, such a date is a bound: it has one meaning, or it is refused.
"""

from __future__ import annotations

import time
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime, timedelta

from holdover.errors import UsageError
from holdover.find.search import dates
from holdover.lazy import pattern

EXAMPLES = 'write it as 2026-03-31, 2026-03-31T18:00Z, "8 May 2026", yesterday, "3 days ago" or 2w'
_UNITS = {
    **dict.fromkeys(("min", "minute"), "minute"),
    **dict.fromkeys(("h", "hr", "hour"), "hour"),
    **dict.fromkeys(("d", "day"), "day"),
    **dict.fromkeys(("w", "wk", "week"), "week"),
    **dict.fromkeys(("mo", "month"), "month"),
    **dict.fromkeys(("y", "yr", "year"), "year"),
}
_COUNTS = {"a": 1, "an": 1} | {word: count for count, word in enumerate(dates.COUNTS, 1)}
_BACK = pattern(r"(?:last |past )?(?:([0-9]{1,6}) ?|([a-z]+) )([a-z]+?)s?(?: ago)?")
_YEAR_FIRST = pattern(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?")
_YEAR_LAST = pattern(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")
_CLOCK = pattern(r"(.+?)(?: at)? ([0-9]{1,2}):([0-9]{2})")


def moment(given: str | date, *, guess: bool = True) -> float:
    """The Unix time that a date stands for.

    A weekday, or a month without a year, is the latest one that has begun. That is a `guess`: the user may
    have meant an earlier one.
    """
    text = " ".join(given.split()) if isinstance(given, str) else given.isoformat()
    try:
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper()).timestamp()
        return _typed(" ".join(text.lower().replace(",", " ").split()), guess).timestamp()
    except ValueError as error:
        raise UsageError(f"{text[:80]!r} is not a date that can be used: {error}") from None
    except (OverflowError, OSError):
        raise UsageError(f"{text[:80]!r} is not a date that can be used: it is too far away") from None


def bound(given: str | date | None) -> float | None:
    """The `moment` of an option that may be left out."""
    return None if given is None else moment(given)


def _typed(text: str, guess: bool) -> datetime:
    now = datetime.fromtimestamp(time.time())
    if text == "now":
        return now
    if found := _counted_back(text, now):
        return found
    hour, minute = 0, 0
    if clock := _CLOCK.fullmatch(text):
        text, hour, minute = clock[1], int(clock[2]), int(clock[3])
    day = _in_digits(text) or _in_words(text.split(), now.date(), guess)
    if day is None:
        raise ValueError(EXAMPLES)
    return datetime(day.year, day.month, day.day, hour, minute)


def _counted_back(text: str, now: datetime) -> datetime | None:
    """Such as "3 days ago", "the last 3 days" and "3d"."""
    found = _BACK.fullmatch(text.removeprefix("the "))
    if not found or not (found[1] or found[2] in _COUNTS):
        return None
    count, unit = int(found[1] or _COUNTS[found[2]]), _UNITS.get(found[3])
    if found[3] == "m":
        raise ValueError(f"m may be minutes or months; write {count}min or {count}mo")
    if unit in ("minute", "hour"):  # by the Unix time, since the clocks may have changed
        return datetime.fromtimestamp(now.timestamp() - count * (60 if unit == "minute" else 3600))
    if unit in ("day", "week"):
        return datetime(now.year, now.month, now.day) - timedelta(count * dates.UNITS[unit])
    if unit in ("month", "year"):
        year, month = divmod(now.year * 12 + now.month - 1 - count * (12 if unit == "year" else 1), 12)
        return datetime(year, month + 1, min(now.day, monthrange(year, month + 1)[1]))
    return None


def _in_digits(text: str) -> date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        if first != second and max(first, second) <= 12:
            one, other = date(year, second, first), date(year, first, second)
            raise ValueError(f"either the day or the month may come first; write {one} or {other}")
        return date(year, min(first, second), max(first, second))
    return None


def _in_words(words: list[str], today: date, guess: bool) -> date | None:
    words = [word for word in words if word not in ("the", "of")]
    if not words:
        return None
    weekday = _place(words[-1], dates.WEEKDAYS)
    if weekday and words[:-1] in ([], ["last"], ["this"]):
        if not guess:
            raise ValueError("it does not say which week; write the date, as in 2026-03-31")
        latest = today - timedelta(words[0] == "last")
        return latest - timedelta((latest.isoweekday() - weekday) % 7)
    if (named := dates.named([*words, "", ""], today)) and named[0] == len(words):
        return named[1][0][0]
    return _with_month(words, today, guess)


def _with_month(words: list[str], today: date, guess: bool) -> date | None:
    """A month's name, with or without a day and a year, in any order."""
    months = [month for word in words if (month := _place(word, dates.MONTHS))]
    days = [day for word in words if (day := dates.day_of(word))]
    years = [year for word in words if (year := dates.year_of(word))]
    if len(months) != 1 or days[1:] or years[1:] or len(months + days + years) != len(words):
        return None
    month, day = months[0], days[0] if days else 1
    if years:
        return date(years[0], month, day)
    if not guess:
        raise ValueError("it does not say which year; add that")
    for year in range(today.year, today.year - dates.YEARS_BACK, -1):
        if day <= monthrange(year, month)[1] and date(year, month, day) <= today:
            return date(year, month, day)
    raise ValueError(f"{dates.MONTHS[month - 1].title()} has no day {day}")


def _place(word: str, names: tuple[str, ...]) -> int:
    """Which of the names it is, from 1, also if it is cut short like "Sept."; or 0."""
    word = word.removesuffix(".")
    return next((place for place, name in enumerate(names, 1) if len(word) > 2 and name.startswith(word)), 0)
