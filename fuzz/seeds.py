"""Real sessions, copied so that a run can change one. Each is cut down, as a run's time goes by its size."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from fuzz.mutate import ODD, changed, changed_text
from holdover import agents
from holdover.agents import jsonl
from holdover.agents.base import Source
from tests.support import SHARED
from tests.support.truth import OWN_SAMPLES

FOLDERS = (OWN_SAMPLES, SHARED / "samples", SHARED / "public" / "fixtures")
WINDOW = 8  # records of a transcript in one run, after its first
LONGEST = 600  # characters of a text


def find(target):
    """A seed for each session that any agent recognises."""
    for number, folder in enumerate(filter(Path.is_dir, FOLDERS)):
        shutil.copytree(folder, target / str(number), copy_function=shutil.copyfile)
    for path in sorted(target.rglob("*")):
        path.chmod(0o700)
    seeds = []
    for path in filter(Path.is_file, sorted(target.rglob("*"))):
        found = ((agent, source) for agent in agents.every() for source in agent.reader.sources_at(str(path)))
        for agent, source in list(found):
            if source.name:
                seeds.append(Rows(agent, source, source.path))
            elif path.suffix != ".zst":
                seeds.append(Document(agent, path) if path.suffix == ".json" else Lines(agent, path))
                seeds += _companions(agent, path)
    return seeds


def _companions(agent, path):
    """The files that hold a session's title, folder, summary or results, apart from its transcript."""
    session = path.name.partition(".")[0]
    near = [*path.parent.glob(f"{session}.*json")]
    if agent.name == "kimi-code":
        near += path.parents[2].glob("state.json")
    if agent.name == "cursor":
        near += path.parents[4].glob(f"chats/*/{session}/*")
    source = Source.of_file(str(path))
    seeds = [Companion(agent, source, each) for each in near if each != path and each.suffix == ".json"]
    return seeds + [Rows(agent, source, each) for each in near if each.suffix == ".db"]


def _shortened(value):
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value[: 2 * WINDOW]]
    if isinstance(value, str) and len(value) > LONGEST:
        return value[: LONGEST // 2] + value[-LONGEST // 2 :]
    return value


class Lines:
    """A stretch of a JSON Lines file, with records changed, repeated or put in another order."""

    def __init__(self, agent, path):
        self.agent, self.path = agent, path
        self.records = [_shortened(record) for record in jsonl.first_records(str(path))]

    @contextmanager
    def changed(self, choices):
        start = 1 + choices.below(len(self.records))
        records = [self.records[0], *self.records[start : start + WINDOW]]
        for _ in choices.rounds():
            index = choices.below(len(records))
            if choices.below(4):
                records[index] = changed(records[index], choices)
            else:
                records.insert(index + 1, choices.pick(self.records))
        yield _written(self.path, "".join(json.dumps(record) + "\n" for record in records))


class Document:
    """A file that is one JSON value."""

    def __init__(self, agent, path):
        self.agent, self.path = agent, path
        self.value = _shortened(json.loads(path.read_bytes()))

    @contextmanager
    def changed(self, choices):
        value = self.value
        for _ in choices.rounds():
            value = changed(value, choices)
        yield _written(self.path, json.dumps(value))


class Companion(Document):
    """A JSON file that is read with a transcript. It is put back afterwards."""

    def __init__(self, agent, source, path):
        super().__init__(agent, path)
        self.source = source

    @contextmanager
    def changed(self, choices):
        try:
            with super().changed(choices):
                yield self.source
        finally:
            _written(self.path, json.dumps(self.value))


def _written(path, text):
    path.unlink()  # some file systems wait for the disk when a file is overwritten
    path.write_text(text, encoding="ascii")
    return Source.of_file(str(path))


def _changed_cell(value, choices):
    if isinstance(value, str):
        return changed_text(value, choices)
    if isinstance(value, bytes) and value.startswith(b"{"):
        return str(changed_text(value.decode(errors="replace"), choices)).encode(errors="replace")
    if isinstance(value, bytes) and choices.below(4):
        at = choices.below(len(value) + 1)
        return value[:at] + choices.take(4) + value[at + choices.below(8) :]
    return choices.pick([*ODD, b"\xff"])


class Rows:
    """The rows of a database that name one session. Their cells are changed, and put back afterwards."""

    def __init__(self, agent, source, path):
        self.agent, self.source, self.path = agent, source, path
        session = (source.name or "").rpartition(":")[2]  # without one, the whole database is the session's
        tables = """SELECT name FROM sqlite_master
            WHERE sql LIKE 'CREATE TABLE%' AND sql NOT LIKE '%WITHOUT ROWID%' AND name NOT LIKE '%fts%'"""
        self.cells = []
        with self._writing() as db:
            for (trigger,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
                db.execute(f'DROP TRIGGER "{trigger}"')
            for (table,) in db.execute(tables).fetchall():
                rows = db.execute(f'SELECT rowid, * FROM "{table}"')
                columns = [column[0] for column in rows.description[1:]]
                keys = db.execute("SELECT name, type FROM pragma_table_info(?) WHERE pk", [table]).fetchall()
                self.cells += [
                    (f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = {number}', value)
                    for number, *values in rows
                    if any(session in value for value in values if isinstance(value, str))
                    for column, value in zip(columns, values, strict=True)
                    if value is not None and keys != [(column, "INTEGER")]  # that is the rowid itself
                ]
            db.commit()
            db.execute("PRAGMA journal_mode = MEMORY")

    @contextmanager
    def _writing(self):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            yield db

    @contextmanager
    def changed(self, choices):
        undo = []
        with self._writing() as db:
            for _ in choices.rounds():
                sql, value = choices.pick(self.cells)
                new = _changed_cell(value, choices)
                with suppress(sqlite3.Error, OverflowError, UnicodeError):  # nor could the agent store that
                    db.execute(sql, [new])
                    undo.append((sql, [value]))
        try:
            yield Source(self.source.path, "", self.source.size, self.source.name)
        finally:
            with self._writing() as db:
                for statement in reversed(undo):
                    db.execute(*statement)
