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

FOLDERS = (SHARED / "samples", SHARED / "public" / "fixtures")
WINDOW = 8  # records of a transcript in one run, after its first
LONGEST = 600  # characters of a text


def find(target):
    """A seed for each session that any agent recognises."""
    for folder in filter(Path.is_dir, FOLDERS):
        shutil.copytree(folder, target / folder.name, copy_function=shutil.copyfile)
    for path in sorted(target.rglob("*")):
        path.chmod(0o700)
    seeds = []
    for path in filter(Path.is_file, sorted(target.rglob("*"))):
        found = ((agent, source) for agent in agents.every() for source in agent.reader.sources_at(str(path)))
        for agent, source in list(found):
            if source.name:
                seeds.append(Rows(agent, source))
            elif path.suffix != ".zst":
                seeds.append(Document(agent, path) if path.suffix == ".json" else Lines(agent, path))
    if not seeds:
        raise SystemExit(f"{FOLDERS[0]} is absent")
    return seeds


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


def _written(path, text):
    path.unlink()  # some file systems wait for the disk when a file is overwritten
    path.write_text(text, encoding="ascii")
    return Source.of_file(str(path))


class Rows:
    """The rows of a database that name one session. Their cells are changed, and put back afterwards."""

    def __init__(self, agent, source):
        self.agent, self.source = agent, source
        session = source.name.rpartition(":")[2]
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
                    if session in values
                    for column, value in zip(columns, values, strict=True)
                    if value is not None and keys != [(column, "INTEGER")]  # that is the rowid itself
                ]
            db.commit()
            db.execute("PRAGMA journal_mode = MEMORY")

    @contextmanager
    def _writing(self):
        with closing(sqlite3.connect(self.source.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            yield db

    @contextmanager
    def changed(self, choices):
        undo = []
        with self._writing() as db:
            for _ in choices.rounds():
                sql, value = choices.pick(self.cells)
                is_text = isinstance(value, str)
                new = changed_text(value, choices) if is_text else choices.pick([*ODD, b"\xff"])
                with suppress(sqlite3.Error, OverflowError, UnicodeError):  # nor could the agent store that
                    db.execute(sql, [new])
                    undo.append((sql, [value]))
        try:
            yield Source(self.source.path, "", self.source.size, self.source.name)
        finally:
            with self._writing() as db:
                for statement in reversed(undo):
                    db.execute(*statement)
