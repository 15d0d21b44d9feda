"""On a shared gateway, each person is told of their own chat alone."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

SCHEMA = """
CREATE TABLE sessions (id, source, session_key, user_id, cwd, started_at, ended_at, end_reason,
    parent_session_id, title);
CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, tool_call_id,
    tool_name, timestamp, finish_reason);
"""
ANITA, BEN = "agent:main:irc:dm:anita", "agent:main:irc:dm:ben"


def record(folder, name, key, *said, ago=600, **columns):
    is_new, start = not (folder / "state.db").exists(), time.time() - ago
    row = {"id": name, "source": "irc", "session_key": key, "started_at": start, **columns}
    with closing(sqlite3.connect(folder / "state.db")) as db, db:
        if is_new:
            db.executescript(SCHEMA)
        db.execute(
            f"INSERT INTO sessions ({','.join(row)}) VALUES ({','.join('?' * len(row))})", [*row.values()]
        )
        for role, text in zip(("user", "assistant"), said, strict=False):
            sql = "INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)"
            db.execute(sql, (name, role, text, start + 1))


@pytest.fixture
def gateway(home, asked):
    folder = home.folder(".hermes")
    record(folder, "a1", ANITA, "Plan the offsite", "Which city should I book?", ago=900)
    record(folder, "b1", BEN, "Draft my resignation", "Which date should I put?")
    return folder


def test_each_chat_gets_its_own_session(hook, project, gateway):
    context = hook(project, agent="hermes", platform="irc", chat=ANITA)
    assert "Which city" in context
    assert "resignation" not in context
    assert "negative total" not in context
    assert hook(project, agent="hermes", platform="irc", chat="agent:main:irc:dm:chen") == ""


def test_the_owner_gets_no_chat(hook, project, gateway):
    record(gateway, "b2", BEN, "Draft my resignation", "Which date should I put?", ago=5, cwd=str(project))
    context = hook(project, agent="hermes", platform="cli")
    assert "round up or down" in context
    assert "resignation" not in context


def test_the_chat_is_looked_up_or_else_nothing_is_told(hook, project, gateway):
    record(gateway, "a2", ANITA, ago=1)
    assert "Which city" in hook(project, agent="hermes", session="a2", platform="irc")
    record(gateway, "old", None, "Book a table", "Which day should I pick?", user_id="anita")
    record(gateway, "keyless", None, ago=1, user_id="anita")
    for session in ("keyless", "unrecorded"):
        assert hook(project, agent="hermes", session=session, platform="irc") == ""
    assert hook.fired("hermes")["error"] is None


def test_profiles_keep_the_same_key_apart(hook, home, project, gateway):
    profile = home.folder(".hermes/profiles/work")
    record(profile, "w1", ANITA, "Review the budget", "Which quarter should I use?", ago=5000)
    env = {"HERMES_HOME": str(profile)}
    assert "Which quarter" in hook(project, agent="hermes", platform="irc", chat=ANITA, env=env)


def test_a_compression_into_a_new_id_is_still_the_same_session(hook, project, gateway):
    ended = {"ended_at": time.time() - 50, "end_reason": "compression"}
    record(gateway, "a2", ANITA, "Order the lanyards", "Ordered.", ago=100, **ended)
    record(gateway, "a3", ANITA, ago=40, parent_session_id="a2")
    assert "lanyards" in hook(project, "compacted", "hermes", session="a3", platform="irc", chat=ANITA)


def test_openclaw_tells_only_the_owner_of_the_project(hook, home, project, asked, shared):
    shutil.copytree(shared / "samples/openclaw/home/.openclaw", home.path / ".openclaw")
    with closing(sqlite3.connect(next(home.path.rglob("openclaw-agent.sqlite")))) as db:
        (session,) = db.execute("SELECT session_id FROM session_windows").fetchone()
    assert "round up or down" in hook(project, agent="openclaw", session=session)
    for key in (None, "agent:main:telegram:group:42", "agent:main:subagent:1", "agent:main:cron:nightly"):
        assert hook(project, agent="openclaw", chat=key) == ""
    assert hook.fired("openclaw")["error"] is None
