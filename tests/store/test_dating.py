"""A session from a clock that was ahead counts from when it was seen."""

import os
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest

from tests.support import released
from tests.support.home import Home

AHEAD = -5 * 3600


def titles(home, project):
    return [session.title for session in home.sessions(project)]


def ahead(home, project, prompt, agent="claude", ago=AHEAD):
    """Its file's time is as wrong as its records'."""
    session = getattr(home, agent)(project, ago=ago).prompt(prompt).edit("cart.py").reply("Done.")
    os.utime(session.path, (session.time, session.time))
    return session


def read_all_again(home):
    with closing(sqlite3.connect(home.data / "holdover.db")) as db, db:
        db.execute("UPDATE meta SET value = '0' WHERE name LIKE 'version %'")
        db.execute("UPDATE digests SET version = '0.0.0'")


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_case_41_a_session_from_the_future_does_not_outrank_later_work(home, project, agent):
    home.claude(project).chat("Fix the tax")
    ahead(home, project, "Fix the cart", agent)
    (first, _) = home.sessions(project)
    home.claude(project, ago=1).chat("Migrate the ledger", "Which schema should I use?")
    assert "Which schema" in home.run("resume", cwd=project).stdout
    assert titles(home, project) == ["Migrate the ledger", "Fix the cart", "Fix the tax"]
    started, ended = (datetime.fromisoformat(each).timestamp() for each in (first.started_at, first.ended_at))
    assert started < ended <= time.time()


def test_it_stays_where_it_is_until_it_goes_on(home, project, monkeypatch):
    session = ahead(home, project, "Fix the cart")
    home.sync()
    home.claude(project, ago=0).chat("Migrate the ledger")
    now = time.time
    for hours in (1, 6):  # before and after the time that it claims
        monkeypatch.setattr(time, "time", lambda hours=hours: now() + hours * 3600)
        os.utime(session.path, (time.time(), time.time()))
        read_all_again(home)
        assert titles(home, project) == ["Migrate the ledger", "Fix the cart"]
    session.chat("And the tax")
    assert titles(home, project) == ["Fix the cart", "Migrate the ledger"]


def test_several_keep_their_order(home, project):
    for minutes in (2, 0, 1):
        ahead(home, project, f"Fix bug {minutes}", ago=AHEAD - 60 * minutes)
    assert titles(home, project) == ["Fix bug 2", "Fix bug 1", "Fix bug 0"]


def test_a_sound_file_time_dates_it(home, project):
    os.utime(ahead(home, project, "Fix the cart").path, (time.time() - 7200,) * 2)
    home.claude(project, ago=3600).chat("Migrate the ledger")
    assert titles(home, project) == ["Migrate the ledger", "Fix the cart"]


def test_case_41_also_one_that_an_older_version_stored_or_exported(home, project, tmp_path):
    ahead(home, project, "Fix the cart")
    old, export = released.unpack(tmp_path / "released"), tmp_path / "all.export"
    for command in (["sync"], ["export", export]):
        assert home.run(*command, env=old).returncode == 0
    other = Home(tmp_path / "other")
    other.json("import", export)
    for each in (home, other):
        each.sync()
        each.claude(project, ago=1).chat("Migrate the ledger")
    assert other.json("import", export)["sessions"] == 0
    assert titles(home, None) == titles(other, None) == ["Migrate the ledger", "Fix the cart"]
