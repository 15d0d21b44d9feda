"""Where things go in the two pictures, in percent of their width. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from holdover.model import Session
from holdover.server.page.request import clock
from holdover.store import browse
from holdover.store.database import Database
from holdover.store.sessions import Stored

COLUMNS = 120
MARKS = {"prompt": "Prompts", "edit": "Edits", "failure": "Failures", "summary": "Compactions"}
MOST_LANES = 10
TICKS = 4
THINNEST = 0.9


@dataclass
class Bar:
    """It stands for a session, or for event `at`."""

    x: float
    width: float
    at: int | None = None
    session: Session | None = None


@dataclass
class Lane:
    kind: str
    label: str
    bars: list[Bar] = field(default_factory=list)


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
            mark,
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


def over_time(found: Sequence[tuple[Stored, Session]]) -> Picture | None:
    """Sessions on a time axis, with a lane for each agent and branch, the most recent on top."""
    if not found:
        return None
    start, end = min(stored.started for stored, _ in found), max(stored.ended for stored, _ in found)
    span = max(end - start, 60)
    lanes: dict[tuple[str, str], Lane] = {}
    for stored, session in found:
        key = (stored.agent, stored.branch or "")
        if key not in lanes and len(lanes) >= MOST_LANES:
            key = (stored.agent, "other branches")
        width = max(100 * (stored.ended - stored.started) / span, THINNEST)
        x = min(100 * (stored.started - start) / span, 100 - width)
        lanes.setdefault(key, Lane(*key)).bars.append(Bar(x, width, session=session))
    for lane in lanes.values():
        lane.bars.sort(key=lambda bar: -bar.width)  # so that no long one hides a short one
    return Picture(list(lanes.values()), _ticks([start + span * tick / TICKS for tick in range(TICKS + 1)]))


def _ticks(times: list[float]) -> list[str]:
    days = (max(times, default=0) - min(times, default=0)) / 86400
    form = "%b %Y" if days > 300 else "%d %b" if days > 5 else "%d %b %H:%M" if days > 0.5 else "%H:%M"
    return [clock(time, form) for time in times]
