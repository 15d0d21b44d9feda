"""A stuck writer, a full disk or a read-only store: reading goes on, and a write says what to do."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.support.home import COMMAND

NEWEST = "Which schema should I use?"
MEMORY = "Never push to main."
# Each runs a command in a mount namespace of its own. $0 is the data folder, and $0.was a copy of it.
MOUNTS = {
    "read-only": 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0"',
    "full": 'mount -t tmpfs -o size=4m tmpfs "$0" && cp -a "$0.was/." "$0" '
    '&& { cat /dev/zero > "$0/filler" 2> /dev/null || true; }',
}


@contextmanager
def troubled(home, trouble):
    """Gives the words to put before a command."""
    if trouble == "locked":
        with closing(sqlite3.connect(home.data / "holdover.db", isolation_level=None)) as db:
            db.execute("BEGIN EXCLUSIVE")
            yield []
        return
    shutil.copytree(home.data, f"{home.data}.was")
    through = ["unshare", "-Urm", "sh", "-c", f'{MOUNTS[trouble]} && exec "$@"', str(home.data)]
    if sys.platform != "linux" or subprocess.run([*through, "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    yield through


def run(home, project, through, *arguments):
    command = [*through, COMMAND, *arguments]
    return subprocess.run(command, cwd=project, env=home.env, capture_output=True, text=True, check=False)


def make_store(home, project, state):
    """With one memory, where there can be one."""
    home.data.mkdir(exist_ok=True)
    store = home.data / "holdover.db"
    if state == "format 1":
        store.write_bytes(gzip.decompress((Path(__file__).parents[1] / "released/0.2.0.db.gz").read_bytes()))
    elif state != "none":
        with home.library() as holdover:
            holdover.sync()
        # A process that is killed leaves the memory in the log alone.
        code = "import os, sys, holdover; h = holdover.Holdover(); h.remember(sys.argv[1]); "
        code += "h.close()" if state == "closed" else "os._exit(0)"
        subprocess.run([sys.executable, "-c", code, MEMORY], cwd=project, env=home.env, check=True)
        if state == "-wal":
            Path(f"{store}-shm").unlink()


@pytest.mark.parametrize(
    ("trouble", "state"),
    [
        *((trouble, state) for trouble in MOUNTS for state in ("closed", "-wal", "-shm", "format 1", "none")),
        ("locked", "closed"),
        ("locked", "format 1"),
    ],
)
def test_case_52_reading_goes_on(hook, home, project, asked, trouble, state):
    make_store(home, project, state)
    newer = home.codex(project, ago=60).chat("Migrate the ledger", NEWEST)
    with troubled(home, trouble) as through:
        resumed = run(home, project, through, "resume")
        assert NEWEST in resumed.stdout, resumed.stderr
        assert trouble in resumed.stdout
        for command in (["search", "ledger"], ["sessions"]):
            done = run(home, project, through, *command, "--json")
            assert (done.returncode, newer.id in done.stdout, trouble in done.stderr) == (0, True, True)
        context = hook.send("claude-code", hook.payload(project), through=through)
        assert NEWEST in context
        assert trouble == "locked" or trouble in hook.message
        if state not in ("format 1", "none"):
            assert MEMORY in context and MEMORY in resumed.stdout


@pytest.mark.parametrize("state", ["closed", "-shm", "format 1", "none"])
@pytest.mark.parametrize(("trouble", "advice"), [("read-only", "MCP tools"), ("full", "free")])
def test_case_52_a_write_says_what_to_use_instead(home, project, asked, trouble, advice, state):
    make_store(home, project, state)
    with troubled(home, trouble) as through:
        done = run(home, project, through, "memory", "add", "Always use tabs.")
    assert (done.returncode, done.stdout, advice in done.stderr) == (1, "", True), done.stderr


def test_the_other_commands_in_a_sandbox(hook, home, project, asked):
    make_store(home, project, "closed")
    with troubled(home, "read-only") as through:
        for command, words in (
            (["memory", "list"], MEMORY),
            (["show", asked.id], "round up"),
            (["resume", "negative", "total"], "round up"),
            (["sessions", "--open"], asked.id[:8]),
        ):
            assert words in run(home, project, through, *command).stdout
        for command in (["sync"], ["forget", asked.id, "--yes"], ["flag", "set", "just_reset"]):
            done = run(home, project, through, *command)
            assert (done.returncode, done.stderr.count("MCP tools")) == (1, 1), done.stderr
        assert "round up" in hook.send(
            "gemini-cli", hook.payload(project, agent="gemini-cli"), through=through
        )


def test_what_is_forgotten_stays_so_in_a_copy(home, project, asked):
    with home.library() as holdover:
        holdover.sync()
        holdover.forget(asked.id)
    with troubled(home, "read-only") as through:
        assert json.loads(run(home, project, through, "sessions", "--json").stdout) == []


@pytest.mark.parametrize("limit", ["store.opening.MOST_COPIED", "api.indexing.MOST_UNSAVED"])
def test_with_too_much_for_memory_it_says_that_it_is_behind(home, project, asked, monkeypatch, limit):
    home.sync()
    home.codex(project, ago=60).chat("Migrate the ledger", NEWEST)
    monkeypatch.setattr(f"holdover.{limit}", 1)
    with troubled(home, "locked"), home.library() as holdover:
        holdover.context.only_reads = True
        holdover.sync()
        brief = holdover.resume(cwd=project)
    assert (brief.session.id, brief.behind, "locked" in brief.text) == (asked.id, True, True)
