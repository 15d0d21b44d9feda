"""Finding out what the agents have on disk, and which of it is not read yet."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from holdover import agents, digest, redact
from holdover.agents import jsonl
from holdover.agents.base import Agent, Env, Head, Source
from holdover.errors import UsageError
from holdover.places import user_home
from holdover.store import dating, folders, hook_notes, sightings
from holdover.store.backlog import FORGOTTEN
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.system.paths import within
from holdover.system.text import printable

SETTLED = 2.0  # seconds; a shelf that changed more recently may change again without a new stamp
STARTING = 86400.0  # for so long a file with no session in it yet is expected to get one
WATCHED = 20  # of the latest sessions, which may have been resumed in another folder
UPGRADED = "upgraded"  # in `meta`, until `upgrade.finish` has run
BEST_REDACTION = "redaction"  # in `meta`: the highest version that has run on this store
READ_AGAIN = f"UPDATE sources SET pending = 1 WHERE session NOT NULL AND NOT {FORGOTTEN}"


def version_of(agent: Agent) -> str:
    """Changes when reading the same source again would give a better result."""
    return f"{agent.version}.{_shared_version()}"


def _shared_version() -> str:
    return f"{redact.VERSION}.{digest.VERSION}"


def _is_newer(version: str, than: str) -> bool:
    """Releases only ever raise the numbers, so the first that differs tells."""
    return list(map(int, version.split("."))) > list(map(int, than.split(".")))


def describe(path: str, error: BaseException) -> str:
    """A failure to read, without any of what was being read."""
    reason = (
        (error.strerror or str(error)) if isinstance(error, OSError) else f"unexpected {type(error).__name__}"
    )
    return f"{path}: {reason}".encode(errors="replace").decode()


class Survey:
    """Brings the tables `shelves` and `sources` up to date. It writes only when something has changed."""

    def __init__(self, db: Database, env: Env, deadline: float | None = None) -> None:
        self.db = db
        self.env = env
        self.deadline = deadline
        self.errors: list[str] = []
        self.complete = True
        self._began = time.time()

    def everything(self) -> None:
        self._shelves(None)

    def near(self, places: Collection[str], root: str | None = None) -> None:
        """Look only at shelves that have changed, or that hold sessions of these folders or now of `root`."""
        sql = """SELECT shelf FROM sources WHERE cwd IN (SELECT value FROM json_each(?1))
            UNION SELECT shelf FROM sources WHERE later_cwd IN (SELECT value FROM json_each(?1))"""
        wanted = {shelf for (shelf,) in self.db.rows(sql, json.dumps(list(places)))}
        self._shelves(wanted | self._gone_on_in(root, wanted) if root else wanted)

    def _gone_on_in(self, root: str, wanted: set[str]) -> set[str]:
        """A session that is resumed in another folder only grows, on the shelf of its first one."""
        sql = """SELECT path, stamp, shelf FROM (SELECT id, agent FROM sessions ORDER BY ended DESC LIMIT ?) s
            CROSS JOIN sources ON session = s.id AND +sources.agent = s.agent WHERE name = '' AND NOT gone"""
        found = set()
        for path, stamp, shelf in self.db.rows(sql, WATCHED):
            with suppress(OSError):  # the survey of its own project reports that
                has_grown = shelf not in wanted and Source.of_file(path).stamp != stamp
                if has_grown and within(jsonl.last_folder(path) or "", root):
                    found.add(shelf)
        return found

    def paths(self, paths: Iterable[str]) -> list[int]:
        """Look at the files and folders that the user named; returns their sources."""
        self._check_versions()
        found = []
        for path in map(os.path.abspath, paths):
            if not os.path.exists(path):
                raise UsageError(f"{path}: no such file or folder")
            walk = os.walk(path, onerror=lambda error: self.errors.append(describe(error.filename, error)))
            inside = (
                sorted(os.path.join(folder, name) for folder, _, names in walk for name in names)
                if os.path.isdir(path)
                else [path]
            )
            numbers = [number for file in inside if os.path.isfile(file) for number in self._file(file)]
            if not numbers:
                self.errors.append(f"{path}: no session of a known agent is there")
            found += numbers
        return found

    def parts(self, agent: Agent, session: str | None = None) -> None:
        """Look for subagents' sources that stand on no shelf: those of one session, or of all."""
        whose = "+agent = ? AND session = ?" if session else "agent = ? AND session NOT NULL"
        sql = f"SELECT path, stamp, size, name FROM sources WHERE {whose} AND parent IS NULL AND NOT gone"
        values = [agent.name, session] if session else [agent.name]
        found = [None] if session else [agent.with_parts(env) for env in self._homes(agent)]
        if None not in found:
            paths = [path for each in found for path in each or ()]
            sql += " AND (shelf IS NULL OR path IN (SELECT value FROM json_each(?)))"
            values.append(json.dumps(paths))
        for row in self.db.rows(sql, *values):
            try:
                parts = list(agent.parts(Source(*row)))
            except OSError as error:
                self.errors.append(describe(error.filename or row[0], error))
                continue
            if parts:
                self.record(agent, [p for p in parts if _is_text(p.path) and self._is_new(agent, p)], None)

    def titles(self, agent: Agent) -> None:
        """Look for sessions that were renamed after their last record."""
        for env in self._homes(agent):
            self._titles(agent, env)

    def _titles(self, agent: Agent, env: Env) -> None:
        path = agent.titles_file(env)
        name = f"titles {printable(path or '')}"
        try:
            if not path or (stamp := Source.of_file(path).stamp) == self.db.meta(name):
                return
            titles = agent.reader.titles(env)
        except OSError:
            return
        with self.db.writing():
            sql = """SELECT id, json_extract(facts, '$.title') FROM sessions JOIN digests ON session = number
                WHERE agent = ?"""
            stored = self.db.rows(sql, agent.name)
            renamed = [
                (id, agent.name) for id, title in stored if titles.get(id) and scrub(titles[id]) != title
            ]
            self.db.run_many("UPDATE sources SET pending = 1 WHERE session = ? AND +agent = ?", renamed)
            self.db.set_meta(name, stamp)

    def _is_new(self, agent: Agent, source: Source) -> bool:
        sql = "SELECT stamp FROM sources WHERE agent = ? AND path = ? AND name = ? AND error IS NULL"
        return bool(self.db.value(sql, agent.name, source.path, source.name) != source.stamp)

    def _file(self, path: str) -> list[int]:
        for agent in agents.every():
            try:
                sources = list(agent.reader.sources_at(path))
            except Exception as error:
                self.errors.append(describe(path, error))
                return []
            if sources:
                self.record(agent, sources, None)
                sql = "SELECT id FROM sources WHERE agent = ? AND path = ? AND name = ?"
                return [
                    n
                    for s in sources
                    if _is_text(s.path) and (n := self.db.value(sql, agent.name, s.path, s.name))
                ]
        return []

    def _check_versions(self) -> None:
        db = self.db
        for agent in agents.every():
            if (before := db.meta(f"version {agent.name}")) != version_of(agent):
                with db.writing():
                    db.set_meta(f"version {agent.name}", version_of(agent))
                    db.set_meta(BEST_REDACTION, max(db.meta(BEST_REDACTION) or 0, redact.VERSION))
                    if before and _is_newer(before, version_of(agent)):
                        continue  # reading again would be a step back; the newer one catches up on its return
                    db.run(f"{READ_AGAIN} AND agent = ?", agent.name)
                    db.run(_LOOK_AT_ORPHANS, agent.name)
                    sql = "SELECT 1 FROM digests WHERE version NOT LIKE '%.' || ?"  # recorded with no sync
                    if before or db.value(sql, _shared_version()):
                        db.set_meta(UPGRADED, 1)

    def _shelves(self, wanted: set[str] | None) -> None:
        self._check_versions()
        folders.note_home(self.db, user_home(self.env))
        known = {
            (agent, path): stamp
            for agent, path, stamp in self.db.rows("SELECT agent, path, stamp FROM shelves")
        }
        visits = []
        for agent in agents.every():
            shelves, is_whole = self._shelves_of(agent)
            for shelf in shelves:
                try:
                    stamp = agent.folder_stamp(shelf)
                except OSError:
                    continue
                before = known.pop((agent.name, shelf), None)
                # A folder's stamp does not show that a file in it has grown; a database's shows every write.
                if wanted is None or before != stamp or (shelf in wanted and os.path.isdir(shelf)):
                    visits.append((stamp, shelf, before, agent))
            if not is_whole:  # what could not be listed is not gone
                known = {key: stamp for key, stamp in known.items() if key[0] != agent.name}
        visits.sort(key=lambda visit: (visit[1] in (wanted or ()), visit[0]), reverse=True)
        for stamp, shelf, before, agent in visits:
            if self.deadline and time.monotonic() > self.deadline:
                self.complete = False
                return
            self._shelf(agent, shelf, stamp, before, retry=wanted is None)
        for name, shelf in known:
            with self.db.writing():
                self.db.run("UPDATE sources SET gone = 1 WHERE agent = ? AND shelf = ?", name, shelf)
                self.db.run("DELETE FROM shelves WHERE agent = ? AND path = ?", name, shelf)

    def _homes(self, agent: Agent) -> list[Env]:
        return hook_notes.environments(self.db.folder, agent, self.env)

    def _shelves_of(self, agent: Agent) -> tuple[list[str], bool]:
        """Those in all its homes, and whether each home could be listed."""
        homes, is_whole = self._homes(agent), True
        shelves: list[str] = []
        for env in homes:
            try:
                shelves += agent.source_folders(env)
            except Exception as error:
                self.errors.append(describe(getattr(error, "filename", None) or agent.name, error))
                is_whole = False
        return _each_once(shelves) if len(homes) > 1 else shelves, is_whole

    def _shelf(self, agent: Agent, shelf: str, stamp: float, before: float | None, *, retry: bool) -> None:
        if not _is_text(shelf):
            self.errors.append(describe(shelf, OSError("its name is not valid text")))
            return
        error = None
        try:
            sources = list(agent.sources(shelf))
        except Exception as problem:
            self.errors.append(error := describe(shelf, problem))
        else:
            sql = """SELECT path, name, CASE WHEN ? AND error NOT NULL THEN '' ELSE stamp END
                FROM sources WHERE shelf = ? AND +agent = ? AND NOT gone"""
            known = {(path, name): seen for path, name, seen in self.db.rows(sql, retry, shelf, agent.name)}
            self.record(agent, [s for s in sources if known.pop((s.path, s.name), None) != s.stamp], shelf)
            if known:
                with self.db.writing():
                    sql = "UPDATE sources SET gone = 1 WHERE agent = ? AND path = ? AND name = ?"
                    self.db.run_many(sql, [(agent.name, *key) for key in known])
        if stamp != before or error:
            now = time.time()
            sql = "SELECT 1 FROM sources WHERE shelf = ? AND session IS NULL AND last > ? AND NOT gone"
            final = not error and abs(now - stamp) > SETTLED and not self.db.value(sql, shelf, now - STARTING)
            row = (agent.name, shelf, stamp if final else None, error)
            if self.db.row("SELECT * FROM shelves WHERE agent = ? AND path = ?", *row[:2]) != row:
                with self.db.writing():
                    self.db.run("INSERT OR REPLACE INTO shelves VALUES (?, ?, ?, ?)", *row)

    def record(self, agent: Agent, sources: list[Source], shelf: str | None) -> None:
        """Note sources that are new or may have changed."""
        if not sources:
            return
        rows = []
        for source in sorted(sources, key=lambda s: (s.path, s.name)):
            if not _is_text(source.path):
                self.errors.append(describe(source.path, OSError("its name is not valid text")))
                continue
            head, error = self._head(agent, source)
            about: tuple[object, ...] = (None, None, None, None, time.time(), False)
            if head:
                parent, cwd = (text and printable(text) for text in (head.parent, head.cwd))
                last = dating.last_activity(source.path, head.last, self._began)
                about = (printable(head.id), parent, cwd, _moved_to(head), last, head.headless)
            rows.append(
                (
                    agent.name,
                    source.path,
                    source.name,
                    shelf,
                    source.stamp,
                    source.size,
                    *about,
                    bool(head),
                    error,
                )
            )
        with self.db.writing():
            self.db.run_many(_UPSERT, rows)
            for folder in {folder for row in rows for folder in row[8:10]}:
                if isinstance(folder, str):
                    sightings.notice(self.db, folder)

    def _head(self, agent: Agent, source: Source) -> tuple[Head | None, str | None]:
        try:
            head = agent.reader.head(source)
            if head and not any(mark.isalnum() for mark in head.id):
                raise OSError("its session has no id")
            if not head and source.path.endswith(".jsonl") and jsonl.is_all_unreadable(source.path):
                raise OSError("none of its lines is a JSON record in UTF-8")
        except Exception as error:
            self.errors.append(message := describe(source.path, error))
            return None, message
        return head, None


# A better reader may see that what passed for a subagent is a session in its own right.
_LOOK_AT_ORPHANS = """UPDATE sources SET stamp = '' WHERE agent = ?1 AND parent NOT NULL
    AND parent NOT IN (SELECT session FROM sources WHERE agent = ?1 AND session NOT NULL)"""

_UPSERT = f"""
    INSERT INTO sources
        (agent, path, name, shelf, stamp, size, session, parent, cwd, later_cwd, last, headless, pending,
        error)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET
        pending = excluded.pending AND (pending
            OR iif({FORGOTTEN}, excluded.last > last, stamp != excluded.stamp OR error NOT NULL)),
        shelf = coalesce(excluded.shelf, shelf), stamp = excluded.stamp, size = excluded.size,
        session = coalesce(excluded.session, session),
        parent = iif(excluded.session IS NULL, parent, excluded.parent),
        cwd = coalesce(excluded.cwd, cwd), last = excluded.last, headless = excluded.headless,
        later_cwd = coalesce(excluded.later_cwd, later_cwd), error = excluded.error, gone = 0
"""


def _moved_to(head: Head) -> str | None:
    """Only reading it tells for sure. A subfolder looks at the sessions above it anyway."""
    if not head.later_cwd or head.parent or within(head.later_cwd, head.cwd or ""):
        return None
    return printable(head.later_cwd)


def _each_once(shelves: list[str]) -> list[str]:
    """Two homes of an agent may share their sessions through a link."""
    found: dict[object, str] = {}
    for shelf in shelves:
        try:
            status = os.stat(shelf)
        except OSError:
            continue
        found.setdefault((status.st_dev, status.st_ino or shelf), shelf)
    return list(found.values())


def _is_text(path: str) -> bool:
    return path.isascii() or path.encode(errors="replace").decode() == path
