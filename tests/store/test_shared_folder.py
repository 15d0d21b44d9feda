"""A store in a folder that several machines mount uses no write-ahead log."""

import os
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from holdover import StoreLockedError
from holdover.store import database
from holdover.store.opening import open_database
from holdover.system import mounts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no table of mounts")


@pytest.fixture
def mount(monkeypatch):
    table = [SimpleNamespace(mountpoint="/", fstype="ext4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    monkeypatch.setattr(os.path, "ismount", lambda path: any(each.mountpoint == str(path) for each in table))

    def add(folder, kind):
        table.append(SimpleNamespace(mountpoint=str(folder), fstype=kind))

    return add


def journal(home):
    with closing(sqlite3.connect(home.data / "holdover.db")) as db:
        return db.execute("PRAGMA journal_mode").fetchone()[0]


def test_the_innermost_and_latest_mount_counts(mount, tmp_path):
    homes = tmp_path.resolve() / "our homes"
    for folder, kind in (
        (homes, "autofs"),
        (homes, "nfs4"),
        (homes / "a/local", "xfs"),
        ("/far", "fuse.sshfs"),
    ):
        mount(folder, kind)
    (link := tmp_path / "link").symlink_to(homes / "a")
    assert all(map(mounts.is_shared, (f"{homes}/a/x.db", f"{link}/x.db", "/far/x.db")))
    assert not any(map(mounts.is_shared, (f"{homes}/a/local/x.db", f"{homes}2/x.db")))


@pytest.mark.parametrize("moved", [False, True])
def test_a_store_on_a_network_has_no_write_ahead_log(home, project, mount, moved):
    session = home.claude(project).chat("Fix the cart")
    if moved:
        home.sync()
        assert journal(home) == "wal"
    mount(home.path, "nfs4")
    assert home.brief(project).goal.text == "Fix the cart"
    assert journal(home) == "delete"
    home.json("forget", session.id, "--yes")  # as on the server, where the folder is local
    assert journal(home) == "delete" and b"Fix the cart" not in home.stored_bytes()


def test_a_store_that_is_in_use_is_changed_later(home, project, mount, monkeypatch):
    monkeypatch.setattr(database, "COMMIT_WAIT", 0.05)
    with home.library() as running:
        running.sync()
        mount(home.path, "cifs")
        with closing(open_database(str(home.data / "holdover.db"), 0.05)) as db, db.writing():
            db.set_meta("written", 1)
        assert journal(home) == "wal"
    home.sync()
    assert journal(home) == "delete"


def test_a_commit_that_a_reader_holds_up_leaves_no_lock(home, project, mount, monkeypatch):
    monkeypatch.setattr(database, "COMMIT_WAIT", 0.05)
    mount(home.path, "nfs")
    with home.library() as holdover:
        holdover.sync()
        holdover.context.db.timeout = 0.05
        with closing(sqlite3.connect(home.data / "holdover.db", isolation_level=None)) as reader:
            reader.executescript("BEGIN; SELECT * FROM meta")
            with pytest.raises(StoreLockedError):
                holdover.remember("Always use tabs.", cwd=project)
        holdover.remember("Never push to main.", cwd=project)
        assert [memory["text"] for memory in home.json("memory", "list", cwd=project)] == [
            "Never push to main."
        ]


def test_what_no_transcript_holds_waits_for_the_drive(home, project):
    with home.library() as holdover:
        holdover.remember("Never push to main.", cwd=project)
        assert [holdover.context.db.value(f"PRAGMA {name}") for name in ("synchronous", "fullfsync")] == [
            2,
            1,
        ]
