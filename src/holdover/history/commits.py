"""Tying the commits that git has now to the work that made them, also after a rebase or a squash."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from holdover.history.touches import Touch
from holdover.lazy import pattern
from holdover.model import Line
from holdover.reports import Committed
from holdover.store import sessions, threads
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.system.file_history import Revision

Tie = Literal["hash", "message", "squash", "pull request"]

SLACK = 5  # seconds between a commit's own time, which is rounded, and the session's record of it
LATER_SESSIONS = 10
_SQUASHED = pattern(r"\s*\([#!](\d+)\)$")


@dataclass
class Delivered:
    """The commits and pull requests of a session, and of those that went on from it."""

    commits: list[tuple[float, Committed]] = field(default_factory=list)  # each with its time
    pull_requests: list[Line] = field(default_factory=list)

    @classmethod
    def of(cls, db: Database, viewer: Viewer, stored: Stored) -> Delivered:
        found = cls()
        members = threads.members(db, viewer, stored)
        for each in members[members.index(stored) :][:LATER_SESSIONS]:
            digest = sessions.digest(db, each)
            for made in digest.claims.commits:
                found.commits.append((made.time, Committed(made.sha, made.subject, made.at, each.id)))
            found.pull_requests += [Line(line.text, line.at, each.id) for line in digest.pull_requests]
        return found

    def after(self, touch: Touch) -> list[Committed]:
        return [made for time, made in self.commits if time >= touch.time]

    def tie(self, touch: Touch, revision: Revision) -> tuple[Tie, Committed] | None:
        """How a commit is known to be this work's, from after this edit."""
        if revision.time + SLACK < touch.time and not any(
            _is_same(made, revision) for made in self.after(touch)
        ):
            return None
        number = _SQUASHED.search(revision.subject)
        listed = {line.strip().removeprefix("* ").strip() for line in revision.message.split("\n")}
        for time, made in self.commits:
            if time < touch.time:
                continue
            known = public(revision, made)
            if _is_same(made, revision):
                return "hash", known
            # A rebase keeps the author's time, which tells two commits called "Fix lint" apart.
            if made.subject == revision.subject and abs(revision.time - time) < 600:
                return "message", known
            is_telling = made.subject and made.subject.count(" ") > 1 and revision.time + SLACK >= time
            if is_telling and made.subject in {*listed, _SQUASHED.sub("", revision.subject)} - {
                revision.subject
            }:
                return "squash", known
        for opened in self.pull_requests:
            if number and opened.text.endswith(f"/{number[1]}"):
                return "pull request", public(revision)
        return None


def _is_same(made: Committed, revision: Revision) -> bool:
    return bool(made.sha and revision.sha.startswith(made.sha))


def public(revision: Revision, recorded: Committed | None = None) -> Committed:
    at, session = (recorded.at, recorded.session) if recorded else (None, None)
    return Committed(revision.sha, scrub(revision.subject), at, session)
