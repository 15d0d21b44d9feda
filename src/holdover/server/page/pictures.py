"""Where things go in the two pictures, in percent of their width. The templates draw them as SVG."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from holdover.server.page.request import clock
from holdover.store import browse
from holdover.store.database import Database
from holdover.store.sessions import Stored

COLUMNS = 120
MARKS = {"prompt": "Prompts", "edit": "Edits", "failure": "Failures", "summary": "Compactions"}
TICKS = 4
THINNEST = 0.9
MINUTE, HOUR, DAY = 60, 3600, 86400
STEPS = [
    *(minutes * MINUTE for minutes in (5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * DAY for days in (1, 2, 4, 7, 14, 28, 56, 91, 182)),
]


@dataclass
class Bar:
    """It stands for event `at`."""

    x: float
    width: float
    at: int


@dataclass
class Lane:
    label: str
    bars: list[Bar]


@dataclass
class Picture:
    lanes: list[Lane]
    ticks: list[str]  # evenly spaced, from one edge to the other


def timeline(db: Database, stored: Stored) -> Picture:
    """A session from its first event to its last, so that pauses take no room."""
    count = min(stored.events, COLUMNS)
    edges = [stored.events * column // count for column in range(count + 1)]
    spans = [(start + 1, end) for start, end in pairwise(edges)]
    width = min(100 / count, THINNEST) * 0.8
    lanes = [
        Lane(
            label,
            [
                Bar(100 * (column + 0.5) / count - width / 2, width, at)
                for column, at in browse.marks(db, stored, mark, spans).items()
            ],
        )
        for mark, label in MARKS.items()
    ]
    places = (1 + (stored.events - 1) * tick // TICKS for tick in range(TICKS + 1))
    times = [event.time for place in places for event in browse.stretch(db, stored, place, place)]
    return Picture(lanes, _ticks(times))


@dataclass
class Axis:
    """A stretch of time, on which a project's threads are drawn."""

    start: float
    end: float

    @classmethod
    def over(cls, shown: Sequence[Stored]) -> "Axis":
        """With a margin on either side, so that nothing is drawn on the edge."""
        end = max(stored.ended for stored in shown)
        start = min(stored.forked or stored.started or end for stored in shown)
        margin = max((end - start) / 25, 5 * MINUTE)
        return cls(start - margin, end + margin)

    def x(self, moment: float) -> float:
        return round(max(100 * (moment - self.start) / (self.end - self.start), 0), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """At round times, and few enough for a phone. Midnight is named by its day."""
        span = self.end - self.start
        step = next((each for each in STEPS if span / each <= 5), 365 * DAY * math.ceil(span / DAY / 1825))
        offset = time.localtime(self.end).tm_gmtoff
        found = []
        for local in range(math.ceil((self.start + offset) / step) * step, int(self.end + offset), step):
            form = "%H:%M" if local % DAY else "%d %b" if step < 91 * DAY else "%b %Y"
            found.append((self.x(local - offset), time.strftime(form, time.gmtime(local))))
        return found

    @property
    def days(self) -> str:
        first, last = clock(self.start, "%d %b %Y"), clock(self.end, "%d %b %Y")
        return first if first == last else f"{first.removesuffix(last[-5:])} to {last}"


def _ticks(times: list[float]) -> list[str]:
    days = (max(times, default=0) - min(times, default=0)) / 86400
    form = "%b %Y" if days > 300 else "%d %b" if days > 5 else "%d %b %H:%M" if days > 0.5 else "%H:%M"
    return [clock(moment, form) for moment in times]
