"""Finding the sessions that met an error before. The index says where its words are, and the text decides."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from holdover import faults
from holdover.brief.thread import title
from holdover.brief.wording import ago, shorten
from holdover.faults import Fault
from holdover.find.present import iso
from holdover.find.search.words import parts, tokens
from holdover.history import attempts
from holdover.history.attempts import Episode
from holdover.history.citing import row
from holdover.model import KnownError, Line
from holdover.store import events, search_index, sessions, threads
from holdover.store.database import Database
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import Viewer

MOST_FAULTS = 6  # lines of one text that are looked up
MOST_READ = 200  # events, for one of them
MOST_SESSIONS = 3


def recall(db: Database, viewer: Viewer, wanted: Filter, text: str) -> KnownError | None:
    """The story of the first error in `text` that a session other than the viewer's own has met."""
    for fault in faults.find(text)[:MOST_FAULTS]:
        if met := _sessions_that_met(db, viewer, wanted, fault):
            episodes = attempts.follow(db, viewer, fault, met)
            return _known_error(db, viewer, episodes)
    return None


def _sessions_that_met(
    db: Database, viewer: Viewer, wanted: Filter, fault: Fault
) -> list[tuple[Stored, int]]:
    """The latest few, the earliest of them first, each with the event at which it first did."""
    positions: dict[int, list[int]] = defaultdict(list)
    words = [parts(token)[0] for token in tokens(" ".join(fault.needed()))]
    for found in search_index.holding_all(db, words):
        if position := search_index.position_of(found):
            positions[found >> search_index.SESSION_SHIFT].append(position)
    numbers = [number for number in positions if wanted.numbers is None or number in wanted.numbers]
    met, read = list[tuple[Stored, int]](), 0
    for stored in sessions.offered(db, viewer, replace(wanted, numbers=numbers)):
        for position in sorted({each for each in positions[stored.number] if each > stored.inherited}):
            event, read = events.at_position(db, stored.number, position), read + 1
            if event and attempts.line_holding(event, fault):
                met.append((stored, event.at))
                break
        if len(met) == MOST_SESSIONS or read >= MOST_READ:
            break
    return met[::-1]


def _known_error(db: Database, viewer: Viewer, episodes: list[Episode]) -> KnownError:
    """The latest time that it was got rid of says most, even if it has come back since."""
    latest = episodes[-1]
    told = next((each for each in reversed(episodes) if each.gone), latest)
    known = KnownError(
        error=told.error,
        thread=threads.id_of(db, told.stored),
        title=title(db, viewer, told.stored),
        met_at=iso(told.time),
        tried=attempts.summary(told.tried),
        dead_ends=told.dead_ends[-2:],
        cause=told.cause,
        fix=attempts.summary(told.since) if told.gone else [],
        gone=told.gone,
    )
    untested = [] if told.gone else attempts.summary(told.in_its_task)
    rows = [("Error", known.error), *(("In vain", line) for line in known.tried)]
    rows += [("Dead end", line) for line in known.dead_ends]
    rows += [("Cause", known.cause)] if known.cause else []
    rows += [("Then", line) for line in known.fix or untested]
    rows += [("Said", told.report)] if told.report and not known.cause else []
    rows.append(("Gone", known.gone) if known.gone else ("Outcome", Line(told.why_not_gone(), None)))
    if told is not latest:
        rows.append(("Again", replace(latest.error, text=f"It came back {ago(latest.time)}.")))
    known.tried += untested
    opening = (
        f'This error was met before: {ago(told.time)}, in "{shorten(known.title, 60)}" ({told.stored.agent}).'
    )
    known.text = "\n".join([opening, *(row(db, label, _short(line)) for label, line in rows)])
    return known


def _short(line: Line) -> Line:
    return replace(line, text=shorten(line.text, 220))
