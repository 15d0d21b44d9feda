"""The view of one session: its brief, its timeline and a stretch of its events."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from holdover.brief import steps
from holdover.brief.compose import Composer, Options
from holdover.brief.loops import Loops
from holdover.brief.wording import Wording, plural
from holdover.errors import NotFoundError
from holdover.find import present
from holdover.find.choose import Choice
from holdover.model import Event
from holdover.server.page import pictures
from holdover.server.page.request import GIT_SECONDS, PageRequest, clock
from holdover.store import browse, loops, threads
from holdover.store.sessions import Stored

WINDOW = 120  # events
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
    # The brief without its search for related sessions, which would grow with the store.
    composer = Composer(
        page.presenter, holdover.config, holdover.context.project(stored.cwd or "/"), page.viewer, Options()
    )
    inputs = composer.inputs(Choice("found", stored), stored)
    with Loops(page.presenter, holdover.config, page.viewer, GIT_SECONDS) as every:
        loop = every.of(stored)
    one_day = clock(stored.started, "%x") == clock(stored.ended, "%x")
    return page.render(
        "session.html",
        inputs=inputs,
        earlier={
            each.id: threads.key(each) for each in inputs.thread.members if each.number != stored.number
        },
        step=steps.next_step(inputs),
        loop=loop,
        dismissed=loops.filed(db, stored)[0] == "dismissed",
        picture=pictures.timeline(db, stored) if stored.events else None,
        blocks=blocks,
        first=first,
        last=last,
        chat=stored.chat,
        time_form="%H:%M" if one_day else "%d %b %H:%M",
        total=stored.events,
        window=WINDOW,
        at=page.number("at"),
    )


def _window(page: PageRequest, stored: Stored) -> tuple[int, int]:
    """The positions to show: around event `at`, from a position, up to one, or else the last ones."""
    first = page.number("from") or (page.number("to") or stored.events) - WINDOW + 1
    if at := page.number("at"):
        position = browse.position(page.db, stored, at)
        if position is None:
            raise NotFoundError(f"session {stored.id} has no event #{at}; it has {stored.events}")
        first = min(position - WINDOW // 3, stored.events - WINDOW + 1)
    first = max(min(first, stored.events), 1)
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
