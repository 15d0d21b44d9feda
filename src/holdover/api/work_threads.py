"""Listing threads, and correcting them. What the user sets outranks what is derived."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from holdover.api.context import Context, Path
from holdover.api.open_loops import GIT_SECONDS
from holdover.brief.loops import Loops
from holdover.errors import HoldoverError, UsageError
from holdover.model import Thread
from holdover.store import linker, loops, sessions, threads
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import Viewer

LONGEST_TITLE = 200


def list_threads(context: Context, cwd: Path | None, *, open: bool, limit: int) -> list[Thread]:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    db, viewer = context.db, context.viewer()
    within = None if cwd is None else context.project(cwd).folders()
    with Loops(context.presenter(), context.config, viewer, GIT_SECONDS) as every:
        heads = (stored for stored, _ in every.newest(within=within)) if open else _heads(db, viewer, within)
        return [every.thread(stored) for stored in islice(heads, min(limit, 2**31 - 1) or None)]


def _heads(db: Database, viewer: Viewer, within: list[str] | None) -> Iterator[Stored]:
    seen: set[str] = set()
    for stored in sessions.listed(db, viewer, Filter(folders=within, not_empty=True)):
        thread = threads.id_of(db, stored)
        if not thread or thread not in seen:
            seen.add(thread)
            yield threads.head(db, viewer, stored)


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
        for stored in threads.members(db, context.viewer(), head):  # so that it outlasts any one of them
            threads.mark(db, threads.key(stored), title=title)
    return _as_it_is_now(context, head)


def join(context: Context, named: Sequence[str]) -> Thread:
    if len(named) < 2:
        raise UsageError("name at least two threads to join")
    db, viewer = context.db, context.viewer()
    heads = [_head(context, name) for name in named]
    joined = {stored.number: stored for head in heads for stored in threads.members(db, viewer, head)}
    chats = {stored.chat for stored in joined.values()}
    if len(chats) > 1 and not all(map(context.config.is_owner, chats)):
        raise HoldoverError("these threads are of different chats, so they cannot be joined")
    in_order = sorted(joined.values(), key=linker.began)
    with db.writing(durably=True):
        title = threads.given_title(db, in_order)
        threads.mark(db, threads.key(in_order[0]), follows=threads.ALONE, title=title)
        for before, stored in pairwise(in_order):
            threads.mark(db, threads.key(stored), follows=threads.key(before), title=title)
    return _as_it_is_now(context, in_order[0])


def split(context: Context, session: str) -> Thread:
    db, viewer = context.db, context.viewer()
    linker.catch_up(db)
    stored = sessions.find(db, viewer, session)
    in_order = sorted(threads.members(db, viewer, stored), key=linker.began)
    if len(in_order) == 1:
        return _as_it_is_now(context, stored)
    with db.writing(durably=True):
        if in_order[0].number == stored.number:  # all went on from it, so it is they who leave
            threads.mark(db, threads.key(in_order[1]), follows=threads.ALONE)
            for before, later in pairwise(in_order[1:]):
                threads.mark(db, threads.key(later), follows=threads.key(before))
        threads.mark(db, threads.key(stored), follows=threads.ALONE)
        linker.catch_up(db)
        for each in threads.members(db, viewer, stored):
            threads.mark(db, threads.key(each), title=None)
    return _as_it_is_now(context, stored)


def _head(context: Context, thread: str) -> Stored:
    linker.catch_up(context.db)
    viewer = context.viewer()
    return threads.head(context.db, viewer, threads.find(context.db, viewer, thread))


def _as_it_is_now(context: Context, stored: Stored) -> Thread:
    viewer = context.viewer()
    with Loops(context.presenter(), context.config, viewer, GIT_SECONDS) as every:
        return every.thread(threads.head(context.db, viewer, stored))
