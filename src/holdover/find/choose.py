"""Which session "where were we?" means when there is no query."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from holdover.find.project import ABOVE, BESIDE, HERE, THEIRS, Project
from holdover.model import Outcome
from holdover.store import sessions
from holdover.store.database import Database
from holdover.store.imported import OWN
from holdover.store.sessions import Stored

IN_CHATS = "coalesce(chat, '') IN (SELECT value FROM json_each(?))"  # of a session or a memory
THREADS = 5
LOOKED_AT_ABOVE = 20
SAME_STRETCH = 86400  # seconds within which another session is likely to be remembered as "the last one"


@dataclass
class Scope:
    """Which sessions may be chosen. `without` holds ids; `chat` is the one that asks, if any.

    The owner, also in one of the `owner_chats`, sees their sessions and those chats. Any other sees itself.
    """

    agent: str | None = None
    without: list[str] = field(default_factory=list)
    chat: str | None = None
    owner_chats: list[str] = field(default_factory=list)

    @property
    def is_owner(self) -> bool:
        return self.chat is None or self.chat in self.owner_chats

    def sees(self, chat: str | None) -> bool:
        return chat == self.chat or (self.is_owner and (chat is None or chat in self.owner_chats))

    def chats(self) -> str:
        """The value for `IN_CHATS`."""
        return json.dumps(["", *self.owner_chats] if self.is_owner else [self.chat])

    def newest(
        self,
        db: Database,
        project: Project,
        folders: list[str] | None,
        condition: str,
        *values: object,
        limit: int,
    ) -> Iterator[Stored]:
        condition += (
            f" AND agent = coalesce(?, agent) AND {IN_CHATS} AND id NOT IN (SELECT value FROM json_each(?))"
        )
        own: list[object] = [self.agent, self.chats(), json.dumps(self.without)]
        if project.former:  # they are not even offered as the latest from elsewhere
            condition += " AND (chat NOT NULL OR coalesce(cwd, '') NOT IN (SELECT value FROM json_each(?)))"
            own.append(json.dumps(project.former))
        return sessions.newest(db, folders, project.excluded, condition, *values, *own, limit=limit)

    def admits(self, agent: str, session: str) -> bool:
        return self.agent in (None, agent) and session not in self.without


@dataclass
class Choice:
    """`tier` says where the session ran; one from above that edited files here counts as here."""

    outcome: Outcome
    session: Stored | None = None
    tier: int | None = None
    passed_over: Stored | None = None  # a newer session of the project
    threads: list[Stored] = field(default_factory=list)
    neighbour: Stored | None = None  # a finished session from about the same time
    dropped: list[str] = field(default_factory=list)  # ids that the brief must not point to
    agent: str | None = None  # the only one that was asked for


def best(db: Database, project: Project, scope: Scope) -> tuple[int, Stored] | None:
    """The first session with something in it: by tier, then people before scripts, then the latest."""
    found = []
    for stored in scope.newest(
        db, project, project.folders(ABOVE), f"ending != 'empty' AND {OWN}", limit=LOOKED_AT_ABOVE
    ):
        edited_here = any(project.holds(edit.path) for edit in sessions.digest(db, stored).claims.edits)
        found.append((HERE if edited_here else ABOVE, stored))
    for tier, tiers, whose in ((HERE, [HERE], OWN), (BESIDE, [BESIDE], OWN), (THEIRS, [HERE, BESIDE], "1")):
        if latest := _latest(db, project, scope, project.folders(*tiers), whose):
            found.append((tier, latest))
            break
    return min(found, key=lambda pair: (pair[0], pair[1].headless, -pair[1].ended), default=None)


def latest_anywhere(db: Database, project: Project, scope: Scope) -> Stored | None:
    return _latest(db, project, scope, None, OWN) or _latest(db, project, scope, None, "1")


def _latest(
    db: Database, project: Project, scope: Scope, folders: list[str] | None, whose: str
) -> Stored | None:
    for headless in (False, True):
        for stored in scope.newest(
            db, project, folders, f"ending != 'empty' AND headless = ? AND {whose}", headless, limit=1
        ):
            return stored
    return None


def choose(db: Database, project: Project, scope: Scope) -> Choice:
    nearby = project.folders(HERE, BESIDE)
    newest = next(scope.newest(db, project, nearby, "1", limit=1), None)
    if picked := best(db, project, scope):
        tier, stored = picked
        choice = around(db, project, scope, stored)
        choice.tier = tier
        choice.passed_over = newest if newest and newest.ended > stored.ended else None
        return choice
    if newest:
        return Choice("empty", newest, project.tiers[newest.cwd or ""])
    elsewhere = latest_anywhere(db, project, scope)
    return Choice("elsewhere", elsewhere) if elsewhere else Choice("none", agent=scope.agent)


def around(db: Database, project: Project, scope: Scope, stored: Stored) -> Choice:
    """A chosen session, with the project's other threads."""
    nearby = project.folders(HERE, BESIDE)
    others = "number != ? AND headless <= ? AND ending != 'empty'"
    values = (stored.number, stored.headless)
    unfinished = scope.newest(db, project, nearby, f"{others} AND unfinished", *values, limit=3 * THREADS)
    threads = [other for other in unfinished if not sessions.successor(db, other)][:THREADS]
    recent = scope.newest(
        db,
        project,
        nearby,
        f"{others} AND NOT unfinished AND ended > ?",
        *values,
        stored.ended - SAME_STRETCH,
        limit=1,
    )
    neighbour = next((other for other in recent if not sessions.successor(db, other)), None)
    return Choice("found", stored, project.tiers.get(stored.cwd or ""), threads=threads, neighbour=neighbour)
