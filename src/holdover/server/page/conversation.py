"""The view of one session: its brief, its timeline and a stretch of its events."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from holdover.brief.wording import Wording, plural
from holdover.errors import NotFoundError
from holdover.find import present
from holdover.model import Event
from holdover.server.page import briefing, pictures, standing
from holdover.server.page.request import MOST_WORDS, PageRequest, clock
from holdover.store import browse
from holdover.store.sessions import Stored

WINDOW = 120  # events
WIDEST = 4 * WINDOW  # when a session grows under the reader
_WORK = {"edit": "edit", "command": "command", "tool": "tool call", "plan": "plan update"}


@dataclass
class Step:
    """A tool call: the line that shows, and what is folded under it."""

    event: Event
    line: str
    detail: str
    failed: bool


@dataclass
class Work:
    """Tool calls in a row."""

    steps: list[Step]
    summary: str


def session(page: PageRequest) -> str:
    db, holdover, stored = page.db, page.holdover, page.stored()
    first, last = _window(page, stored)
    wording = Wording(stored.cwd, holdover.places.user_home)
    blocks: list[Event | Work] = []
    for folded, group in groupby(browse.stretch(db, stored, first, last), _is_work):
        run = list(group)
        blocks += [_work(run, wording)] if folded else run
    with standing.open_loops(page) as every:
        thread = standing.of(page, every, stored)
    one_day = clock(stored.started, "%x") == clock(stored.ended, "%x")
    return page.render(
        "session.html",
        brief=briefing.at(page, stored),
        thread=thread,
        place=[each.number for each in thread.members].index(stored.number),
        is_head=thread.head.number == stored.number,
        picture=pictures.timeline(db, stored) if stored.events else None,
        blocks=blocks,
        first=first,
        last=last,
        chat=stored.chat,
        time_form="%H:%M" if one_day else "%d %b %H:%M",
        total=stored.events,
        window=WINDOW,
        at=page.number("at"),
        words=page.text("mark").split()[:MOST_WORDS],
    )


def _window(page: PageRequest, stored: Stored) -> tuple[int, int]:
    """The positions to show. A reader who is in mid-page has `held` its first one, so that nothing moves."""
    first, last = _asked_for(page, stored)
    first = min(page.number("held") or first, first)
    return first, min(last, first + WIDEST - 1)


def _asked_for(page: PageRequest, stored: Stored) -> tuple[int, int]:
    """Around event `at`, from a position, up to one, or else the last ones."""
    if at := page.number("at"):
        position = browse.position(page.db, stored, at)
        if position is None:
            raise NotFoundError(f"session {stored.id} has no event #{at}; it has {stored.events}")
        first = max(min(position - WINDOW // 3, stored.events - WINDOW + 1), 1)
    elif page.number("from"):
        first = max(min(page.number("from"), stored.events), 1)
    else:
        last = min(page.number("to") or stored.events, stored.events)
        return max(last - WINDOW + 1, 1), last
    return first, min(first + WINDOW - 1, stored.events)


def _is_work(event: Event) -> bool:
    is_proposal = event.kind == "plan" and event.data.get("status") in ("proposed", "approved", "rejected")
    return bool(event.data.get("sub")) or (event.kind in _WORK and not is_proposal)


def _work(run: list[Event], wording: Wording) -> Work:
    counts = Counter(_WORK.get(event.kind, "subagent message") for event in run)
    return Work(
        [_step(event, wording) for event in run], ", ".join(plural(n, noun) for noun, n in counts.items())
    )


def _step(event: Event, wording: Wording) -> Step:
    data, whole = event.data, present.entry(event).text
    failed = bool(data.get("exit") or data.get("failed") or data.get("ok") is False)
    if event.kind == "edit":
        return Step(event, wording.path(whole), "", failed)
    line = " ".join(wording.command(event.text or whole)[:200].split())
    return Step(event, line, whole.removeprefix(event.text).strip("\n"), failed)
