"""Catching up with the agents' files."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from holdover import agents
from holdover.agents.base import Env
from holdover.config import Config
from holdover.model import Problem, SyncReport
from holdover.store import backlog, folders, sessions
from holdover.store.backlog import Waiting
from holdover.store.database import Database
from holdover.store.survey import READ_AGAIN, UPGRADED, Survey
from holdover.store.viewer import Viewer

if TYPE_CHECKING:
    from holdover.store.indexer import Indexer
    from holdover.store.members import Stream

Progress = Callable[[int, int], None]  # bytes read, bytes in all

TRANSACTION_SECONDS = 0.4  # long enough to write cheaply, short enough for others to get the lock
LONG_BACKLOG = 4 * 2**20  # bytes
MOST_CACHED, MOST_LOG_KEPT = 16 * 2**20, 8 * 2**20  # bytes


class Sync:
    """One run. It imports the readers only if there is something to read."""

    stream: Stream | None = None  # reads a source in place of `members.stream`

    def __init__(self, db: Database, config: Config, env: Env, deadline: float | None = None) -> None:
        self.db = db
        self.config = config
        self.survey = Survey(db, env, deadline)
        self.report = SyncReport(errors=self.survey.errors)
        self._indexer: Indexer | None = None

    @property
    def indexer(self) -> Indexer:
        if self._indexer is None:
            from holdover.store.indexer import Indexer  # late: most hooks and searches have nothing to read

            self._indexer = Indexer(self.db, self.config, self.survey.env, self.report, self.stream)
        return self._indexer

    def everything(self, paths: Sequence[str] = (), progress: Progress | None = None) -> SyncReport:
        """Read all that is new: wherever the agents keep it, or in these files and folders."""
        named = None
        if paths:
            named = self.survey.paths(paths)
        else:
            self._follow_exclude()
            self._survey_all()
        queue = backlog.waiting(self.db, Viewer.of_every_chat(self.db, self.config), sources=named)
        with _tuned_for(self.db, sum(waiting.size for waiting in queue)):
            self.read(queue, progress)
        if not paths and self.db.meta(UPGRADED):
            from holdover.store import upgrade

            upgrade.finish(self.db, self.config)
        self.report.sessions = sessions.count(self.db, Viewer.of_every_chat(self.db, self.config))
        self.report.errors = list(dict.fromkeys(self.report.errors))
        return self.report

    def newest(self, most: int, progress: Progress | None = None) -> SyncReport:
        """Read the newest sessions that fit into `most` bytes. The rest waits."""
        self._survey_all()
        queue = []
        for waiting in backlog.waiting(self.db, Viewer.of_every_chat(self.db, self.config)):
            if waiting.size <= most:
                queue.append(waiting)
                most -= waiting.size
        self.read(queue, progress)
        return self.report

    def _follow_exclude(self) -> None:
        """When the setting changes, any session may turn out to have gone into an excluded folder."""
        db, exclude = self.db, json.dumps(self.config.exclude)
        if (db.meta("exclude") or "[]") != exclude:
            with db.writing():
                db.run(READ_AGAIN)
                folders.follow_exclude(db, self.config)
                db.set_meta("exclude", exclude)
                if db.value("SELECT 1 FROM sessions"):
                    db.set_meta(UPGRADED, 1)

    def _survey_all(self) -> None:
        self.survey.everything()
        for agent in agents.every():
            self.survey.parts(agent)
            self.survey.titles(agent)

    def read(self, queue: Sequence[Waiting], progress: Progress | None = None) -> None:
        done, total, position = 0, sum(waiting.size for waiting in queue), 0
        while position < len(queue):
            with self.db.writing():
                until = time.monotonic() + TRANSACTION_SECONDS
                while position < len(queue) and time.monotonic() < until:
                    waiting = queue[position]
                    self.survey.parts(agents.load(waiting.agent), waiting.id)
                    self.indexer.index(waiting)
                    done, position = done + waiting.size, position + 1
                    if progress:
                        progress(done, total)
            if position < len(queue):
                time.sleep(0.005)  # a waiting hook's turn


@contextmanager
def _tuned_for(db: Database, backlog_bytes: int) -> Iterator[None]:
    """A long backlog writes all over the index of events' keys, which takes about 1/150 of its size.

    So that index is kept in the cache, and copied from the log to the file less often.
    """
    if backlog_bytes < LONG_BACKLOG:
        yield
        return
    pages = min(backlog_bytes // 150, MOST_CACHED) // 4096
    before = {name: db.value(f"PRAGMA {name}") for name in ("cache_size", "wal_autocheckpoint")}
    db.run(f"PRAGMA cache_size = {max(pages, 500)}")
    db.run(f"PRAGMA wal_autocheckpoint = {max(5 * pages, 1000)}")
    try:
        yield
    finally:
        db.run(f"PRAGMA journal_size_limit = {MOST_LOG_KEPT}")  # the log shrinks when it is next emptied
        for name, value in before.items():
            db.run(f"PRAGMA {name} = {value}")


def problems(db: Database) -> list[Problem]:
    """Every folder, file and line that could not be read. Of one file, the first 20 bad lines are listed."""
    sql = "SELECT path, error FROM {} WHERE error NOT NULL ORDER BY path"
    found = [
        Problem(path, None, error.removeprefix(f"{path}: "))
        for table in ("shelves", "sources")
        for path, error in db.rows(sql.format(table))
    ]
    sql = (
        "SELECT path, skipped, problems FROM readings JOIN sources ON id = source WHERE skipped ORDER BY path"
    )
    for path, skipped, listed in db.rows(sql):
        lines = json.loads(listed)
        found += [Problem(path, line, reason) for line, reason in lines]
        if skipped > len(lines):
            found.append(Problem(path, None, f"{skipped - len(lines)} more lines were skipped"))
    return found
