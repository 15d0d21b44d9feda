"""Which session is calling, and in whose chat.

A server outlives its agent's sessions, and a gateway's chats all share one, so the environment cannot say.
The transcripts can: the caller is in mid-turn, and its last record is usually this very call.
"""

from __future__ import annotations

import sqlite3
import time

from holdover import agents
from holdover.api import Holdover
from holdover.api.context import Caller
from holdover.errors import HoldoverError, StoreError
from holdover.model import Event
from holdover.store import backlog, events, sessions, sources
from holdover.store.database import Database, obstacle
from holdover.store.sync import Sync
from holdover.store.viewer import UNRESTRICTED, Viewer

LONGEST_WAIT = 3600  # seconds between the caller's last record and its call, which may wait for approval
START_UP = 30  # seconds by which an agent's first prompt may precede this process
SIDE_BY_SIDE = 50  # calls that a model may make at once
UNSURE = (
    "cannot tell which chat this call comes from, so nothing was read or saved; try again in a moment "
    "(a session in a project that config.toml excludes can never be told)"
)


def identify(holdover: Holdover, agent: str | None, started: float, named: object, *, remote: bool) -> Caller:
    """`started` is when this server did, and `named` the session's id if the request has it."""
    db = holdover.context.db
    since = max(started - START_UP, time.time() - LONGEST_WAIT)
    fresh = _read_since(holdover, agent, since)
    if isinstance(named, str) and named:
        return _named(db, named)
    recent = sessions.active_since(db, UNRESTRICTED, since, agent)
    last_events = ((stored, events.latest(db, stored.number, SIDE_BY_SIDE)) for stored in recent)
    working = [(stored, last) for stored, last in last_events if _in_mid_turn(last)]
    # Event times may be rounded down to the second.
    calling = [stored for stored, last in working if fresh and _calls_us(last, started - 1)]
    may_be_a_chat = (
        agents.load(agent).serves_chats if agent else not fresh and any(s.chat for s, _ in working)
    )
    if may_be_a_chat and not calling:
        raise HoldoverError(UNSURE)
    if len({stored.chat for stored in calling}) > 1:
        raise HoldoverError(UNSURE)
    likely = calling or [stored for stored, _ in working if stored.id in _running(holdover, stored.agent)]
    if not likely and agent:
        likely = [stored for stored, _ in working[:1]]
    own = [stored.id for stored in likely] + ([] if remote else _inherited(holdover))
    return Caller(list(dict.fromkeys(own)), calling[0].chat if calling else None)


def _read_since(holdover: Holdover, agent: str | None, since: float) -> bool:
    """Index the sessions that could be the caller's. False if the store cannot be written to."""
    db = holdover.context.db
    sync = Sync(db, holdover.config, holdover.env)
    try:
        sync.survey.everything()
        queue = backlog.waiting(db, Viewer.of_every_chat(db, holdover.config))
        sync.read([each for each in queue if each.last >= since and agent in (None, each.agent)])
    except (StoreError, sqlite3.Error) as error:
        if not obstacle(error):
            raise
        return False
    return True


def _named(db: Database, session: str) -> Caller:
    """A subagent calls for the sessions above it too."""
    family = [session]
    while (parent := sources.parent_of(db, family[0])) and parent not in family:
        family.insert(0, parent)
    found = sessions.with_id(db, UNRESTRICTED, family[0])
    return Caller(family, found[0].chat if found else None)


def _in_mid_turn(last: list[Event]) -> bool:
    if not last or last[0].kind == "failure":
        return False
    return last[0].kind != "reply" or last[0].data.get("final") is False or bool(last[0].data.get("sub"))


def _calls_us(last: list[Event], since: float) -> bool:
    """Whether this turn has a call to Holdover that is not known to have been answered."""
    for event in last:
        if event.time < since or (event.kind == "prompt" and not event.data.get("mid_turn")):
            break
        is_ours = event.kind == "tool" and "holdover" in event.text.partition(" ")[0]
        if is_ours and not event.data.get("answered"):
            return True
    return False


def _running(holdover: Holdover, agent: str) -> set[str]:
    try:
        return set(agents.of_session(agent).running(holdover.env))
    except OSError:
        return set()


def _inherited(holdover: Holdover) -> list[str]:
    """The session that started this process, while it is open: after a clear it is the one to resume."""
    return [
        session
        for each in agents.every()
        for name in each.caller_variables
        if (session := holdover.env.get(name)) and session in _running(holdover, each.name)
    ]
