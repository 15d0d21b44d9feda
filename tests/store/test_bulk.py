"""A long backlog is drafted in batches, by workers, and must end as if it had been read line by line."""

import json
import os
import shutil
import sqlite3
import sys
import zlib
from contextlib import closing

import pytest

from holdover import Holdover, agents
from holdover.store import bulk, drafts, sync, writer
from holdover.system import crew
from tests.support import truth
from tests.survival.scene import faults, transcripts

TABLES = (
    "SELECT s.* FROM sessions s WHERE number = ?",
    "SELECT version, last_at, facts, gist, fold FROM digests WHERE session = ?",
    "SELECT id & 0xffffffff, at, key, source, kind, time, text, data FROM events WHERE id >> 32 = ?",
    "SELECT passages, title, places FROM search_labels WHERE session = ?",
    "SELECT state, need, ended FROM loops WHERE session = ?",
    "SELECT term, doc & 0x7fffffffff FROM words WHERE doc >> 39 = ?",
)


def held(holdover):
    """All that the store holds, but for the numbers that sessions got."""
    assert faults(holdover.places.store) == []
    with closing(sqlite3.connect(holdover.places.store)) as db:
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, search, instance)")
        found = {"readings": db.execute("SELECT * FROM readings").fetchall()}
        found["pending"] = db.execute("SELECT path, pending, error FROM sources").fetchall()
        for number, agent, session in db.execute("SELECT number, agent, id FROM sessions").fetchall():
            (row,), (digest,), *rest = (db.execute(sql, (number,)).fetchall() for sql in TABLES)
            found[agent, session] = row[1:], digest[:4], json.loads(zlib.decompress(digest[4])), rest
    return found


@pytest.fixture
def in_bulk(monkeypatch):
    """Call it, and any backlog is a long one. Returns the list of sessions stored from drafts."""

    def switch(*, workers=False):
        stored, store = [], drafts.store
        monkeypatch.setattr(sync, "BULK", 1)
        monkeypatch.setattr(drafts, "store", lambda *given: stored.extend(done := store(*given)) or done)
        if workers:
            monkeypatch.setattr(bulk, "WORTH_WORKERS", 1)
            monkeypatch.setattr(bulk, "BATCH_SESSIONS", 2)
            monkeypatch.setattr(crew, "cores", lambda: 2)
        return stored

    return switch


def both_ways(home, tmp_path, switch, **how):
    with Holdover(tmp_path / "plain", env=home.env) as plain, home.library() as quick:
        expected = plain.sync()
        stored = switch(**how)
        assert quick.sync() == expected
        assert held(quick) == held(plain)
    return stored


@pytest.mark.parametrize("name", agents.PACKAGES)
def test_each_agents_samples(name, shared, tmp_path, in_bulk):
    home = truth.sample_home(truth.samples(name)[0], tmp_path / "home")
    assert both_ways(home, tmp_path, in_bulk, workers=True)


def test_damage_copies_and_sessions_too_long_for_a_draft(home, project, tmp_path, in_bulk, monkeypatch):
    monkeypatch.setattr(writer, "BUFFERED", 100_000)
    made = transcripts(home, 4, turns=3)
    made[0].raw(b"{torn\n").chat("And the refunds?")
    shutil.copy(made[1].path, made[1].path.with_name("copy.jsonl"))
    long = home.claude(project)
    for number in range(80):
        long.prompt(f"Step {number}").run("pytest", "1 passed").reply("Done.")
    stored = both_ways(home, tmp_path, in_bulk)
    assert {session for _, session in stored} == {"copy", *(session.id for session in made)}


def test_a_drafted_session_is_continued_from_where_it_ended(home, project, in_bulk):
    stored, session = in_bulk(), home.claude(project).chat("Fix the total")
    home.sync()
    session.chat("And the tax", "Gross or net?")
    assert (home.sync().updated, len(stored)) == (1, 1)
    assert home.brief(project).question.text == "Gross or net?"


@pytest.mark.parametrize("meanwhile", ["read", "grown", "forgotten"])
def test_a_draft_that_was_overtaken_is_dropped(home, project, in_bulk, monkeypatch, meanwhile):
    session, make = home.claude(project).chat("Fix the total"), drafts.make

    def overtaken(orders):
        draft = make(orders)
        monkeypatch.setattr(sync, "BULK", 2**30)
        if meanwhile == "grown":
            session.chat("And the tax")
        with home.library() as other:
            other.sync()
            if meanwhile == "forgotten":
                other.forget(session.id)
        return draft

    stored = in_bulk()
    monkeypatch.setattr(drafts, "make", overtaken)
    home.sync()
    assert stored == []
    prompts = {"read": [1], "grown": [2], "forgotten": []}[meanwhile]
    assert [found.prompts for found in home.sessions()] == prompts


def test_workers_do_the_jobs_and_are_gone_afterwards():
    found = list(crew.mapped(eval, ["__import__('os').getpid()"] * 5, 2))
    workers = {pid for _, pid in found}
    assert (len(found), len(workers - {os.getpid()})) == (5, 2)
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_the_job_of_a_worker_that_dies_is_done_all_the_same():
    dying = f"__import__('os').getpid() == {os.getpid()} or __import__('os')._exit(1)"
    jobs = ["1", dying, "3", dying, "5", "6"]
    assert [result for _, result in crew.mapped(eval, jobs, 2)] == [1, True, 3, True, 5, 6]


@pytest.mark.parametrize("program", ["/nonexistent/python", "/usr/bin/uwsgi", None])
def test_without_a_python_to_start_this_process_does_the_jobs(program, monkeypatch):
    monkeypatch.setattr(sys, "executable", program)
    assert list(crew.mapped(abs, [-1, -2], 2)) == [(-1, 1), (-2, 2)]
