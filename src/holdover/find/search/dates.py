"""Time words in a query: "yesterday", "two weeks ago", "in March", "8 May 2026". Days are local days."""

from __future__ import annotations

from datetime import date, datetime, timedelta

Days = tuple[date, int]  # the first, and how many
Found = tuple[int, list[Days]] | None  # how many words it takes, and what they may mean

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
UNITS = {"hour": 0, "day": 1, "week": 7, "month": 30, "year": 365}
BEFORE_A_DATE = ("in", "on", "of", "from", "last", "this", "during", "around", "early", "mid", "late")
YEARS_BACK = 10  # a month without a year may be in any of these


def extract(words: list[str], now: float) -> tuple[list[tuple[float, float]], list[str]]:
    """The spans of time that lower-case `words` name, and the other words."""
    today, index = date.fromtimestamp(now), 0
    days: list[Days] = []
    rest = []
    while index < len(words):
        ahead = [*words[index : index + 4], "", "", ""]
        announced = index > 0 and words[index - 1] in BEFORE_A_DATE
        found = named(ahead, today) or _ago(ahead, today) or _calendar(ahead, today, announced)
        if found:
            days += found[1]
        else:
            rest.append(words[index])
        index += found[0] if found else 1
    return [(_midnight(first), _midnight(first + timedelta(count))) for first, count in days], rest


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()


def named(words: list[str], today: date) -> Found:
    first, second = words[:2]
    if first in ("today", "tonight", "yesterday"):
        return 1, [(today - timedelta(first == "yesterday"), 1)]
    if words[:3] == ["day", "before", "yesterday"]:
        return 3, [(today - timedelta(2), 1)]
    if first in WEEKDAYS:
        return 1, [(today - timedelta((today.weekday() - WEEKDAYS.index(first) - 1) % 7 + 1), 1)]
    if first not in ("this", "last", "past"):
        return None
    back, monday = first != "this", today - timedelta(today.weekday())
    if second in ("morning", "afternoon", "evening", "night"):
        return 2, [(today - timedelta(back), 1)]
    if second == "weekend":
        return 2, [(monday + timedelta(5 if today.weekday() > 4 and not back else -2), 2)]
    if second not in ("week", "month", "year") or words[2] == "of":
        return None
    if first == "past":
        return 2, [(today - timedelta(UNITS[second]), UNITS[second] + 1)]
    if second == "week":
        return 2, [(monday - timedelta(7 * back), 7)]
    if second == "month":
        day = today.replace(day=1) - timedelta(back)
        return 2, [_month(day.year, day.month)]
    return 2, [(date(today.year - back, 1, 1), 365)]


def _ago(words: list[str], today: date) -> Found:
    amount, unit, ago = [word for word in words if word != "of"][:3] if words[1] == "of" else words[:3]
    count = COUNTS.index(amount) + 1 if amount in COUNTS else _number(amount, 1, 999)
    count = count or {"a": 1, "an": 1, "couple": 2, "few": 3}.get(amount, 0)
    size = UNITS.get(unit.removesuffix("s"))
    if ago != "ago" or size is None or not count or count * size > 365 * YEARS_BACK:
        return None
    slack = size if amount in ("couple", "few") else size // 2
    return words.index("ago") + 1, [(today - timedelta(count * size + slack), 2 * slack + 1)]


def _calendar(words: list[str], today: date, announced: bool) -> Found:
    if year := year_of(words[0]):
        if len(words[1]) == 2 and (month := _number(words[1], 1, 12)):
            day = _number(words[2], 1, 31)
            return 2 + bool(day), _days([year], month, day)
        return (1, [(date(year, 1, 1), 365)]) if announced else None
    day = day_of(words[0])
    taken = 1 + (words[1] == "of") if day else 0
    name = words[taken]
    month = next((n for n, full in enumerate(MONTHS, 1) if name in (full, full[:3])), 0)
    if not month:
        return None
    taken += 1
    if not day and (day := day_of(words[taken])):
        taken += 1
    if year := year_of(words[taken]):
        return taken + 1, _days([year], month, day)
    if not (announced or day):
        return None  # "may" and "march" are other words too
    return taken, _days(list(range(today.year - YEARS_BACK, today.year + 1)), month, day)


def _days(years: list[int], month: int, day: int) -> list[Days]:
    months = [_month(year, month) for year in years]
    return [(first + timedelta(day - 1), 1) for first, _ in months] if day else months


def _month(year: int, month: int) -> Days:
    first = date(year, month, 1)
    return first, ((first + timedelta(31)).replace(day=1) - first).days


def day_of(word: str) -> int:
    return _number(word[:-2] if word.endswith(("st", "nd", "rd", "th")) else word, 1, 31)


def year_of(word: str) -> int:
    return _number(word, 1990, 2099)


def _number(word: str, least: int, most: int) -> int:
    return int(word) if word.isdecimal() and len(word) < 5 and least <= int(word) <= most else 0
