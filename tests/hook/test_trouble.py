"""Whatever is wrong, the agent goes on: exit 0, no output that it would reject, and a record for doctor."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

QUESTION = "Should I round up or down?"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX system")


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home.data / "holdover.db", isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


@pytest.mark.parametrize(
    "payload",
    [b"", b"not json", b"[1]", b"{}", b'{"hook_event_name": 5}', b"\xff\x00", b"[" * 100_000],
    ids=lambda payload: ascii(payload[:20]),
)
def test_a_bad_payload(hook, asked, payload):
    assert hook.send("claude-code", payload) == ""
    assert "payload" in hook.fired()["error"]
    assert "payload" in hook.message


def test_a_payload_past_the_limit(hook, project, asked):
    assert QUESTION in hook(project, padding="x" * 15 * 2**20)
    assert hook(project, padding="x" * 16 * 2**20) == ""
    assert "16 MiB" in hook.fired()["error"]


@pytest.mark.parametrize("cwd", [None, 5, "a\x00b", "/no/such/folder", "\ud800"], ids=ascii)
def test_an_odd_folder(hook, cwd):
    assert hook.send("pi", json.dumps({"event": "start", "cwd": cwd, "session_id": []}).encode()) == ""


@pytest.mark.parametrize("whole", [True, False])
def test_stdin_that_never_closes(hook, home, project, asked, whole):
    command = hook.command("pi", limits={} if whole else {"payload": 0.05, "index": 0.05})
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=home.env) as process:
        process.stdin.write(json.dumps(hook.payload(project, agent="pi")).encode()[: None if whole else 9])
        process.stdin.flush()
        assert process.wait(60) == 0
        assert (QUESTION.encode() in process.stdout.read()) == whole
    assert (hook.fired("pi")["error"] is None) == whole


@pytest.mark.parametrize("arguments", [[], ["../x"], ["--json"]])
def test_no_agent_name(home, arguments):
    done = home.run("hook", *arguments)
    assert (done.returncode, done.stdout) == (0, "")
    assert "name the agent" in done.stderr
    assert not home.data.exists()


def test_help(home):
    assert "AGENT" in home.run("hook", "--help").stdout


@pytest.mark.parametrize("event", ["start", "compacted", "end"])
@pytest.mark.parametrize("trouble", ["damaged", "newer version", "config.toml"])
def test_a_broken_store_or_configuration(hook, home, project, asked, trouble, event):
    home.sync()
    store = home.data / "holdover.db"
    if trouble == "damaged":
        store.write_bytes(b"garbage " * 999)
    elif trouble == "newer version":
        with closing(sqlite3.connect(store)) as db:
            db.execute("PRAGMA user_version = 999")
    else:
        home.configure("[inject\n")
    before = store.read_bytes()
    assert hook(project, event, session=asked.id) == ""
    hook.settle()
    assert hook.fired()["event"] == event
    assert trouble in hook.fired()["error"]
    assert store.read_bytes() == before


def test_the_record_holds_no_secret_and_outlasts_idle_calls(hook, home, project):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"
    home.configure(f"{token} = 1")
    hook(project, prompt="private words")
    hook.send("claude-code", {"hook_event_name": "Stop"})
    assert "unknown key" in hook.fired()["error"]
    assert not any(words in f"{hook.fired()} {hook.message}" for words in (token, "private words"))


def test_an_end_does_not_hide_that_the_start_failed(hook, home, project, asked):
    home.configure("nonsense = 1")
    hook(project)
    home.configure("")
    hook(project, "end")
    hook.settle()
    assert (hook.fired()["event"], "unknown key" in hook.fired()["error"]) == ("start", True)
    assert hook(project)
    assert hook.fired()["error"] is None


def test_a_data_folder_that_cannot_be_made(hook, home, project, asked):
    home.data.write_text("a file")
    assert hook(project) == hook(project, "end") == ""


def test_a_locked_store_does_not_make_the_hook_a_session_behind(hook, home, project, asked):
    home.sync()
    with locked(home):
        assert f"{QUESTION}  #2" in hook(project)
        asked.chat("Up", "Shall I refund the old orders?")
        assert "refund the old orders" in hook(project)
        newer = home.codex(project, ago=60).chat("Migrate the ledger", "Which schema should I use?")
        assert "Which schema should I use?\n" in (context := hook(project))
        assert "#" not in context
        assert "Migrate the ledger" in hook(project, "compacted", "codex", session=newer.id)


def test_a_locked_store_keeps_its_choice_over_lesser_sessions(hook, home, project, asked):
    secret = home.claude(project, ago=100).chat("Plan the surprise", "Which cake should I order?")
    home.sync()
    with home.library() as holdover:
        holdover.forget(secret.id)
    with locked(home):
        secret.chat("Lemon", "Which day should I book?")
        home.claude(project, ago=60).chat("hi", "Hello!")
        home.claude(project, ago=50, headless=True).chat("Lint it", "Which linter should I use?")
        assert f"{QUESTION}  #2" in hook(project)


def test_a_newer_session_that_cannot_be_read_is_owned_up_to(hook, home, project, asked):
    newer = home.claude(project, ago=60).chat("Migrate the ledger")
    home.sync()
    with closing(sqlite3.connect(home.data / "holdover.db")) as db, db:
        db.execute("DELETE FROM sessions WHERE id = ?", [newer.id])
        db.execute("UPDATE sources SET error = 'Input/output error' WHERE session = ?", [newer.id])
    assert "A newer session could not be read" in hook(project)


def test_of_a_session_too_long_to_index_the_tail_is_read(hook, home, project, asked):
    home.sync()
    long = home.claude(project, ago=3000).chat("Migrate the ledger", "Starting.")
    for number in range(300):
        long.run(f"cat part{number}.sql", "row\n" * 2500)
    long.chat("Now the refunds", "Which schema should I use?")
    context = hook(project, limits={"index": 0.001})
    for words in ("Only the end of this session", "Migrate the ledger", "Now the refunds", "Which schema"):
        assert words in context
    assert "#" not in context
    hook.settle()
    with home.library() as holdover:
        assert [event.at for event in holdover.show(long.id).events] == list(range(1, 305))
    assert "Which schema should I use?  #304" in hook(project)


@pytest.mark.parametrize(("megabytes", "told"), [(2, True), (7, False)])
def test_a_tail_with_nothing_in_it_does_not_bring_up_an_older_session(
    hook, home, project, asked, megabytes, told
):
    home.sync()
    long = home.claude(project, ago=60).chat("Migrate the ledger", "Which schema should I use?")
    long.row("api-request-blob", message="x" * megabytes * 2**20)
    with locked(home):
        context = hook(project)
    assert "Which schema" in context if told else context == ""


@posix
def test_git_that_hangs_costs_only_the_checks(hook, home, repo):
    home.claude(repo).prompt("Fix the total").edit("cart.py").reply(QUESTION)
    home.sync()
    git = home.folder("bin") / "git"
    git.write_text("#!/bin/sh\nexec sleep 600\n")
    git.chmod(0o755)
    env = {"PATH": f"{git.parent}{os.pathsep}{home.env['PATH']}"}
    assert QUESTION in (context := hook(repo, env=env, limits={"git_wait": 0.3}))
    assert "not fully checked" in context


@posix
def test_a_step_that_never_ends_is_given_up(hook, home, project):
    os.mkfifo(home.folder("holdover") / "config.toml")
    assert hook(project, limits={"index": 0.05, "everything": 0.1}) == ""
    assert "within five seconds" in hook.fired()["error"]
    assert "within five seconds" in hook.message


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini-cli", "pi"])
def test_case_53_a_hook_that_fails_tells_the_user(hook, home, project, asked, agent):
    home.sync()
    (home.data / "holdover.db").write_bytes(b"garbage " * 999)
    assert hook(project, agent=agent) == ""
    assert "is damaged" in (hook.message or "")


@posix
def test_case_53_the_brief_comes_on_a_machine_that_takes_two_seconds(hook, home, project, asked):
    """With the real limits. The settings come through a pipe, so the hook has begun when it is held up."""
    home.sync()
    os.mkfifo(settings := home.data / "config.toml")
    command = [sys.executable, "-m", "holdover", "hook", "pi"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=home.env) as process:
        process.stdin.write(json.dumps(hook.payload(project, agent="pi")).encode())
        process.stdin.close()
        with open(settings, "w"):
            time.sleep(2)
            settings.unlink()
        assert QUESTION.encode() in process.stdout.read()


@pytest.mark.parametrize("newer", [False, True])
def test_a_locked_store_still_tells_the_memories(hook, home, project, asked, newer):
    with home.library() as holdover:
        holdover.sync()
        holdover.remember("Always use yarn here", cwd=project)
    with locked(home):
        if newer:
            home.claude(project, ago=0).chat("we switched to pnpm last week", QUESTION)
        context = hook(project)
    assert "Always use yarn here" in context and QUESTION in context
    assert ('but later you said: "we switched to pnpm' in context) == newer


def test_with_no_time_for_the_last_session_the_memories_still_come(hook, home, project, asked):
    with home.library() as holdover:
        holdover.sync()
        holdover.remember("Never push to main.", cwd=project)
    long = home.claude(project, ago=60).chat("Migrate the ledger")
    long.row("api-request-blob", message="x" * 7 * 2**20)
    with locked(home):
        context = hook(project)
    assert "Never push to main." in context and QUESTION not in context
    assert "holdover resume" in hook.message


def test_a_failure_in_the_background_is_told_at_the_next_start(hook, home, project, asked):
    home.sync()
    store = home.data / "holdover.db"
    sound = store.read_bytes()
    store.write_bytes(b"garbage " * 999)
    hook(project, "end", session=asked.id)
    hook.settle()
    store.write_bytes(sound)
    assert QUESTION in hook(project) and "in the background failed" in hook.message
    hook.settle()
    assert QUESTION in hook(project) and "failed" not in hook.message


def test_a_flag_that_has_fired_is_told_even_if_the_store_is_damaged(hook, home, project, asked):
    home.json("flag", "set", "just_reset", "--next", "Run the backfill", cwd=project)
    (home.data / "holdover.db").write_bytes(b"garbage " * 999)
    assert "Run the backfill" in hook(project)
    assert "is damaged" in hook.message
