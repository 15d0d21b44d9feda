import os
import sqlite3
from contextlib import closing

import pytest

from holdover.agents import sqlite
from holdover.agents.sqlite import columns, open_readonly, stamp


def create(path, mode="wal"):
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(f"""PRAGMA journal_mode = {mode};
        CREATE TABLE note (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO note (body) VALUES ('one');
        CREATE TABLE credential (token TEXT); CREATE VIEW disguised AS SELECT token FROM credential""")
    return closing(db)


def bodies(db):
    return [body for (body,) in db.execute("SELECT body FROM note")]


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "agent.db")


def test_it_sees_one_state_while_the_agent_writes(path):
    with create(path) as agent:
        with open_readonly(path) as db:
            agent.execute("INSERT INTO note (body) VALUES ('two')")
            assert bodies(db) == ["one"]
        agent.executescript("BEGIN IMMEDIATE; INSERT INTO note (body) VALUES ('uncommitted')")
        with open_readonly(path) as db:
            assert bodies(db) == ["one", "two"]


@pytest.mark.parametrize("name", ["a b#c%41&é.db", *([] if os.name == "nt" else ["what?mode=rw\n.db"])])
def test_odd_names(tmp_path, name):
    with create(tmp_path / name), open_readonly(str(tmp_path / name)) as db:
        assert bodies(db) == ["one"]


def test_it_cannot_write(path):
    with create(path), pytest.raises(OSError, match="readonly"), open_readonly(path) as db:
        db.execute("DELETE FROM note")


@pytest.mark.parametrize("table", ["credential", "disguised"])
def test_only_the_allowed_tables_can_be_read(path, table):
    with create(path), open_readonly(path, {"note", "disguised"}) as db:
        assert bodies(db) == ["one"]
        with pytest.raises(sqlite3.DatabaseError, match="prohibited"):
            db.execute(f"SELECT * FROM {table}")


def test_invalid_text_is_replaced(path):
    with create(path) as agent:
        agent.execute("UPDATE note SET body = CAST(x'61ff62' AS TEXT)")
    with open_readonly(path) as db:
        assert bodies(db) == ["a\ufffdb"]


def test_a_locked_database_is_an_error_and_not_a_wait(path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_TIMEOUT", 0.01)
    with create(path, "delete") as agent:
        agent.execute("BEGIN EXCLUSIVE")
        with pytest.raises(OSError, match="locked"), open_readonly(path):
            pass


def test_what_is_no_database(tmp_path, path):
    with pytest.raises(FileNotFoundError), open_readonly(path):
        pass
    assert not os.path.exists(path)
    (tmp_path / "agent.db").write_text("plain words " * 100)
    with pytest.raises(OSError, match="not a database"), open_readonly(path):
        pass


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs a folder that cannot be written")
def test_a_read_only_folder(tmp_path, path):
    with create(path):
        pass
    tmp_path.chmod(0o555)
    try:
        with open_readonly(path) as db:
            assert bodies(db) == ["one"]
    finally:
        tmp_path.chmod(0o755)


def test_the_stamp_follows_the_log_but_not_a_reader(path):
    with create(path):
        os.utime(path, (1000, 1000))
        assert stamp(path) > 1000
    os.utime(path, (1000, 1000))
    with open_readonly(path):
        assert stamp(path) == 1000


def test_columns(path):
    with create(path), open_readonly(path, {"note"}) as db:
        assert (columns(db, "note"), columns(db, 'no"ne')) == ({"id", "body"}, set())
