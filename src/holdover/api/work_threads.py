"""Listing threads, and correcting them. What the user sets outranks what is derived."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from holdover.api.context import Context, Path
from holdover.api.open_loops import GIT_SECONDS
from holdover.brief.loops import Loops
from holdover.errors import HoldoverError, UsageError
from holdover.model import Thread
from holdover.store import linker, loops, sessions, threads
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.sessions import Filter, Stored
from holdover.store.threads import LONGEST_TITLE
from holdover.store.viewer import Viewer


def list_threads(context: Context, cwd: Path | None, *, open: bool, limit: int) -> list[Thread]:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    db, presenter = context.db, context.presenter()
    within = None if cwd is None else context.project(cwd).folders()
    viewer = context.viewer_with_own()
    with Loops(presenter, context.config, viewer, GIT_SECONDS) as every:
        found: Iterable[Stored]
        if open:
            found = (stored for stored, _ in every.newest(within=within))
        else:
            found = sessions.listed(db, viewer, Filter(folders=within, not_empty=True))
        listed = (every.thread(head) for head in _heads(db, viewer, found))
        wanted = (thread for thread in listed if thread.state == "open" or not open)
        return list(islice(wanted, min(limit, 2**31 - 1) or None))


def _heads(db: Database, viewer: Viewer, found: Iterable[Stored]) -> Iterator[Stored]:
    seen: set[str] = set()
    for stored in found:
        thread = threads.id_of(db, stored)
        if not thread or thread not in seen:
            seen.add(thread)
            yield standing_session(db, viewer, stored)


def standing_session(db: Database, viewer: Viewer, stored: Stored) -> Stored:
    """The same session, whichever of the thread's is named, also if none of them did any work."""
    spoken = [each for each in threads.members(db, viewer, stored) if each.ending != "empty"]
    return threads.head(db, viewer, spoken[-1] if spoken else stored)


def one(context: Context, thread: str) -> Thread:
    return _as_it_is_now(context, _head(context, thread))


def finish(context: Context, thread: str) -> Thread:
    db, head = context.db, _head(context, thread)
    with db.writing(durably=True):
        loops.set_state(db, head, "dismissed")
        threads.mark(db, threads.key(head), reopened=None)
    return _as_it_is_now(context, head)


def reopen(context: Context, thread: str) -> Thread:
    db, head = context.db, _head(context, thread)
    with db.writing(durably=True):
        loops.set_state(db, head, "open")
        threads.mark(db, threads.key(head), reopened=head.ended)
    return _as_it_is_now(context, head)


def rename(context: Context, thread: str, title: str) -> Thread:
    title = " ".join(scrub(title).split())
    if not title:
        raise UsageError("the title is empty")
    if len(title) > LONGEST_TITLE:
        raise UsageError(f"the title has {len(title):,} characters; the limit is {LONGEST_TITLE}")
    db, head = context.db, _head(context, thread)
    with db.writing(durably=True):
        for stored in threads.members(
            db, context.viewer_with_own(), head
        ):  # so that it outlasts any one of them
            threads.mark(db, threads.key(stored), title=title)
    return _as_it_is_now(context, head)


def join(context: Context, named: Sequence[str]) -> Thread:
    if len(named) < 2:
        raise UsageError("name at least two threads to join")
    db, viewer = context.db, context.viewer_with_own()
    heads = [_head(context, name) for name in named]
    joined = {stored.number: stored for head in heads for stored in threads.members(db, viewer, head)}
    chats = {stored.chat for stored in joined.values()}
    if len(chats) > 1 and not all(map(context.config.is_owner, chats)):
        raise HoldoverError("these threads are of different chats, so they cannot be joined")
    in_order = sorted(joined.values(), key=linker.began)
    with db.writing(durably=True):
        title = threads.given_title(db, in_order)
        _chain(db, in_order)
        for stored in in_order:
            threads.mark(db, threads.key(stored), title=title)
    return _as_it_is_now(context, in_order[0])


def _chain(db: Database, in_order: list[Stored]) -> None:
    """Make a thread of these sessions, which begins with the first."""
    threads.mark(db, threads.key(in_order[0]), follows=threads.ALONE)
    for place, stored in enumerate(in_order[1:], 1):
        earlier = (each for each in reversed(in_order[:place]) if linker.may_follow(db, stored, each))
        if (before := next(earlier, None)) is None:
            raise HoldoverError(
                f"session {sessions.short_id(db, stored)} is a colleague's, so it cannot follow"
                " another person's work"
            )
        threads.mark(db, threads.key(stored), follows=threads.key(before))


def split(context: Context, session: str) -> Thread:
    if threads.is_id(session.strip()):
        raise UsageError(f"{session} is a thread; name the session at which the new one begins")
    db, viewer = context.db, context.viewer_with_own()
    linker.catch_up(db)
    stored = sessions.find(db, viewer, session)
    in_order = sorted(threads.members(db, viewer, stored), key=linker.began)
    with db.writing(durably=True):
        threads.mark(db, threads.key(stored), follows=threads.ALONE)
        if len(in_order) > 1:
            if in_order[0].number == stored.number:  # all went on from it, so it is they who leave
                _chain(db, in_order[1:])
            linker.catch_up(db)
            for each in threads.members(db, viewer, stored):
                threads.mark(db, threads.key(each), title=None)
    return _as_it_is_now(context, stored)


def _head(context: Context, thread: str) -> Stored:
    db, viewer = context.db, context.viewer_with_own()
    linker.catch_up(db)
    return standing_session(db, viewer, threads.find(db, viewer, thread))


def _as_it_is_now(context: Context, stored: Stored) -> Thread:
    viewer = context.viewer_with_own()
    with Loops(context.presenter(), context.config, viewer, GIT_SECONDS) as every:
        return every.thread(standing_session(context.db, viewer, stored))
