"""Case 26 for commands, and migrations."""

import sqlite3
from contextlib import closing

import pytest

from holdover import StoreLockedError
from holdover.store import schema
from holdover.store.opening import open_database
from holdover.store.schema import STEPS


@pytest.fixture
def store(home, project):
    home.claude(project).chat("Fix the cart")
    home.sync()
    return home.data / "holdover.db"


def refusal(home, *arguments):
    done = home.run(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    return done.stderr


@pytest.mark.parametrize("command", ["resume", "sessions", "sync"])
@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_store_is_reported_and_kept(home, store, command, start):
    damaged = store.read_bytes()[:start].ljust(store.stat().st_size, b"x")
    store.write_bytes(damaged)
    assert "damaged" in refusal(home, command)
    assert store.read_bytes() == damaged


@pytest.mark.parametrize(
    ("pragma", "words"), [("user_version = 99", "newer version"), ("application_id = 5", "not a Holdover")]
)
def test_a_store_that_is_not_ours_to_use_is_kept(home, store, pragma, words):
    with closing(sqlite3.connect(store)) as connection:
        connection.execute(f"PRAGMA {pragma}")
    before = store.read_bytes()
    assert words in refusal(home, "resume")
    assert store.read_bytes() == before


def test_a_locked_store_stops_a_sync_but_still_gives_the_last_brief(home, project, store):
    home.claude(project, ago=10).chat("Fix the tax")
    with closing(sqlite3.connect(store, isolation_level=None)) as other, home.library() as holdover:
        other.execute("BEGIN IMMEDIATE")
        holdover.context.db.timeout = 0.05
        with pytest.raises(StoreLockedError, match="locked"):
            holdover.sync()
        holdover.sync_recent(project)
        brief = holdover.resume(cwd=project)
    assert (brief.goal.text, brief.behind) == ("Fix the cart", True)
    assert "locked" in brief.text


def test_a_store_that_cannot_be_made_says_why(home):
    home.data.write_text("a file")
    assert "cannot create the store" in refusal(home, "resume")


def test_a_migration_backs_up_first_and_forget_reaches_the_backup(home, store, monkeypatch):
    monkeypatch.setattr(schema, "STEPS", (*STEPS, "CREATE TABLE later (a)"))
    (session,) = home.sessions()
    (backup,) = home.data.glob("*.backup-*")
    assert b"Fix the cart" in backup.read_bytes()
    with home.library() as holdover:
        holdover.forget(session.id)
    assert b"Fix the cart" not in home.stored_bytes()


def test_a_failed_migration_changes_nothing(home, store, monkeypatch):
    monkeypatch.setattr(schema, "STEPS", (*STEPS, "DELETE FROM events;\nNOT SQL"))
    with pytest.raises(Exception, match="syntax error"):
        open_database(str(store))
    monkeypatch.undo()
    assert home.brief().goal.text == "Fix the cart"
