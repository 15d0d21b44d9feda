"""Writes that fail: the command says so, and what was stored stays."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.home import COMMAND
from tests.survival.scene import contents, faults, furnish, overwrite

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's namespaces")

# In a mount namespace of its own: the data folder on a small disk with $1 bytes free, and copied back after.
SMALL_DISK = """
free=$1; shift
mount -t tmpfs -o size=4m none disk && cp -a holdover/. disk || exit 99
cat /dev/zero > disk/filler 2> /dev/null; truncate -s "-$free" disk/filler
HOLDOVER_HOME=$PWD/disk "$@"; status=$?
rm -r disk/filler holdover; cp -a disk holdover; exit $status
"""
LONG = "Ann keeps the spare keys " + "somewhere " * 150


@pytest.fixture
def writes(home):
    """Commands that each have something to write."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("this system allows no user namespaces")
    made = furnish(home, 3)
    home.folder("disk")
    (home.path / "notes.md").write_text(f"- {LONG}\n")
    home.later = lambda: made[2].chat("Now the refunds " * 500)
    return {
        "sync": ["sync"],
        "keep": ["keep", "--session", made[2].id],
        "memory": ["memory", "add", LONG],
        "import": ["memory", "import", "notes.md"],
        "forget": ["forget", made[2].id],
        "flag": ["flag", "set", "migration_phase"],
        "export": ["export", "disk/all.jsonl"],
    }


def run(home, *command):
    return subprocess.run(command, env=home.env, cwd=home.path, capture_output=True, text=True, check=False)


def on_a_full_disk(home, free, *arguments):
    return run(home, "unshare", "-rm", "sh", "-c", SMALL_DISK, "sh", str(free), COMMAND, *arguments)


def stored(home):
    with home.library() as holdover:
        return contents(holdover)


def assert_refused(done, *words):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1), done
    assert any(word in done.stderr for word in words), done.stderr


@pytest.mark.parametrize("free", [0, 36 * 1024])  # the second leaves room to open the store
def test_case_23_a_full_disk(home, writes, free):
    before = stored(home)
    home.later()
    for name, arguments in writes.items():
        if not (free and name == "flag"):
            assert_refused(on_a_full_disk(home, free, *arguments), "full", "space")
    assert faults(home.data / "holdover.db") == []
    assert stored(home) == before
    assert home.json("sync")["updated"] == 1


def test_case_23_a_read_only_folder(home, writes):
    before = stored(home)
    home.later()
    paths = [home.path / "disk", home.data, *home.data.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    # Root may write anywhere, unless it gives up that power.
    plain = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    for arguments in writes.values():
        assert_refused(run(home, *plain, COMMAND, *arguments), "ermission")
    for path in paths:
        path.chmod(path.stat().st_mode | 0o200)
    assert stored(home) == before


@pytest.mark.parametrize("free", [0, 100 * 1024, 300 * 1024])
def test_a_repair_without_room_changes_nothing(home, writes, free):
    overwrite(home.data / "holdover.db", 1)
    damaged = (home.data / "holdover.db").read_bytes()
    assert_refused(on_a_full_disk(home, free, "doctor", "--repair"), "full", "space")
    assert (home.data / "holdover.db").read_bytes() == damaged
    assert list(home.data.glob("*backup*")) == []
