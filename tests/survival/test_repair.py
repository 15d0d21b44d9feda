import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from holdover import StoreError, StoreLockedError
from holdover.store import schema
from holdover.store.pages import Pages
from holdover.store.repair import salvage
from tests.survival.scene import contents, faults, furnish, overwrite, root_page


@pytest.fixture
def store(home):
    home.made = furnish(home)
    return home.data / "holdover.db"


def seen(home):
    with home.library() as holdover:
        holdover.sync()
        return contents(holdover)


def said(content, session):
    return [event.text for event in content["events"][session.id]]


def repaired(home):
    with home.library() as holdover:
        report = holdover.repair()
    assert report.copy
    assert faults(home.data / "holdover.db") == []
    return report


def test_the_page_reader_agrees_with_sqlite_on_every_table(home):
    furnish(home, memories=60)
    store = home.data / "holdover.db"
    with store.open("rb") as file, closing(salvage.Salvage(Pages(file, None))) as found:
        found.read()
        assert not found.damaged
        with closing(sqlite3.connect(store)) as db:
            for table in salvage.tables(db):
                sql = f"SELECT * FROM {table}"
                assert found.db.execute(sql).fetchall() == db.execute(sql).fetchall(), table


def test_a_whole_store_is_left_alone(home, store):
    before = store.stat().st_ino
    assert "not damaged" in home.run("doctor", "--repair").stdout
    assert (store.stat().st_ino, list(home.data.glob("*backup*"))) == (before, [])


def test_the_command_that_the_error_names_saves_everything(home, store):
    before = seen(home)
    overwrite(store, 1, b"x")
    damaged = store.read_bytes()
    assert "doctor --repair" in home.run("resume").stderr
    assert "doctor --repair" in home.run("doctor").stdout
    report = home.json("doctor", "--repair")
    assert (report["sessions"], report["memories"], report["skills"], report["lost"]) == (6, 3, 1, [])
    (copy,) = home.data.glob("*backup*")
    assert (str(copy), copy.read_bytes()) == (report["copy"], damaged)
    assert store.stat().st_mode == copy.stat().st_mode
    with home.library() as holdover:
        assert contents(holdover) == before
    assert seen(home) == before


@pytest.mark.parametrize(
    "table", ["events", "sessions", "digests", "sources", "folders", "search_data", "forgotten", "readings"]
)
def test_a_table_that_loses_its_first_page_is_made_up_for(home, store, table):
    before, page = seen(home), root_page(store, table)
    overwrite(store, page)
    repaired(home)
    assert seen(home) == before


def test_a_chat_stays_a_chat(home, store):
    overwrite(store, root_page(store, "sessions"))
    repaired(home)
    with closing(sqlite3.connect(store)) as db:
        assert db.execute("SELECT chat FROM sessions WHERE id = 'chat-1'").fetchall() == [("ann",)]


def test_memories_and_skills_come_back_from_their_history_for_review(home, store):
    for page in [root_page(store, "memories"), root_page(store, "skills")]:
        overwrite(store, page)
    report = repaired(home)
    assert "memory review" in report.notes[0] and "ship" in report.notes[1]
    with home.library() as holdover:
        states = {memory.text[:13]: memory.state for memory in holdover.memories(all=True)}
        assert states == dict.fromkeys(["Rack0 holds t", "Rack1 holds t", "The last rack"], "proposed")
        assert holdover.skill("ship").description == "Ship a release"


def test_lost_events_are_reported_only_if_no_transcript_has_them(home, store):
    before, content = seen(home), store.read_bytes()
    for start in range(0, len(content), 4096):
        if re.search(rb'"output":|"final":', content[start : start + 4096]):
            overwrite(store, start // 4096 + 1)
    lost = " ".join(repaired(home).lost)
    assert home.made[0].id in lost and home.made[2].id not in lost
    assert seen(home)["events"][home.made[2].id] == before["events"][home.made[2].id]


def test_an_older_backup_fills_the_gaps(home, store, monkeypatch):
    before, steps = seen(home), (*schema.STEPS, "ALTER TABLE kept ADD COLUMN later TEXT")
    monkeypatch.setattr(schema, "STEPS", steps)
    home.sync()
    for page in [root_page(store, "memories"), root_page(store, "memory_changes")]:
        overwrite(store, page)
    assert f"backup-{len(steps) - 1}" in repaired(home).notes[0]
    assert seen(home) == before


def test_what_is_only_in_the_write_ahead_log_is_saved(home, store):
    code = "import os, holdover; h = holdover.Holdover(); h.remember('Ann has the gate code'); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], env=home.env, cwd=home.path, check=True)
    assert b"gate code" not in store.read_bytes()
    overwrite(store, 1, b"x")
    assert repaired(home).memories == 4


@pytest.mark.parametrize("what", ["session", "memory", "skill"])
def test_forgetting_reaches_the_damaged_copy(home, store, what):
    overwrite(store, 1)
    repaired(home)
    text = {"session": b"marker0x", "memory": b"Rack0 holds", "skill": b"ship-quokka"}[what]
    assert text in home.stored_bytes()
    with home.library() as holdover:
        if what == "session":
            holdover.forget(home.made[0].id)
        elif what == "memory":
            holdover.forget_memory(next(m.id for m in holdover.memories(all=True) if "Rack0" in m.text))
        else:
            holdover.forget_skill("ship")
    assert text not in home.stored_bytes()


def test_a_store_that_another_process_has_open_is_not_replaced(home, store):
    overwrite(store, root_page(store, "events"))
    with home.library() as server:
        server.sessions()
        done = home.run("doctor", "--repair")
        with home.library() as holdover, pytest.raises(StoreLockedError):
            holdover.repair()
    assert (done.returncode, "open in another process" in done.stderr) == (1, True)
    assert list(home.data.glob("*backup*")) == []


@pytest.mark.parametrize("pragma", ["user_version = 99", "application_id = 5"])
def test_a_newer_or_foreign_store_is_not_repaired(home, store, pragma):
    with closing(sqlite3.connect(store)) as db:
        db.execute(f"PRAGMA {pragma}")
    before = store.read_bytes()
    with home.library() as holdover, pytest.raises(StoreError, match=r"newer|not a Holdover"):
        holdover.repair()
    assert store.read_bytes() == before


def test_any_damage_leaves_a_store_that_works(home, store):
    whole, before, chance = store.read_bytes(), seen(home), random.Random(1)
    for _ in range(15):
        start = chance.randrange(len(whole))
        junk = chance.randbytes(chance.choice([2000, 9000, 100_000]))
        shutil.rmtree(home.data)
        home.data.mkdir()
        store.write_bytes(whole[:start] + chance.choice([junk + whole[start + len(junk) :], b""]))
        with home.library() as holdover:
            holdover.repair()
        assert faults(store) == []
        assert said(seen(home), home.made[2]) == said(before, home.made[2])


@pytest.mark.parametrize(("table", "word"), [("notes", "note"), ("thread_marks", "thread")])
def test_lost_notes_and_thread_corrections_are_reported(home, store, table, word):
    overwrite(store, root_page(store, table))
    assert word in " ".join(repaired(home).lost)
    assert len(seen(home)["threads"]) >= 5
