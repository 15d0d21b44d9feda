"""Work that goes on in a forgotten session is not read, and that is said."""

import os
import sqlite3
from contextlib import closing

import pytest

from tests.hook.test_trouble import locked

SAID = "a session that was forgotten"


@pytest.fixture(params=["claude", "codex"])
def forgotten(home, project, request):
    session = getattr(home, request.param)(project, ago=600).chat("Plan the surprise", "Which cake?")
    home.json("forget", session.id, "--yes")
    return session


@pytest.mark.parametrize("reply", ["Should I round up or down?", "It is fixed."])
def test_case_53_work_in_a_forgotten_session_is_owned_up_to(hook, home, project, forgotten, reply):
    home.claude(project).chat("Fix the negative total", reply)
    home.sync()
    forgotten.chat("Now migrate the ledger", "Which schema should I use?")
    with locked(home):
        assert SAID in hook(project)
    hook.settle()
    context = hook(project)
    assert SAID in context and "negative total" in context
    assert SAID in hook.message and forgotten.id[:8] in hook.message
    assert SAID in home.run("resume", "--budget", 150, cwd=project).stdout
    assert b"ledger" not in home.stored_bytes()


def test_also_with_no_other_session(hook, home, project, forgotten):
    forgotten.chat("Now migrate the ledger")
    assert hook(project) == "" and SAID in hook.message
    assert SAID in home.run("resume", cwd=project).stdout


def test_the_owners_chat_is_told_and_a_strangers_is_not(hook, home, forgotten):
    home.configure('owner_chats = ["agent:main:irc:dm:me"]')
    forgotten.chat("Now migrate the ledger")
    for who in ("me", "ben"):
        hook(home.path, agent="hermes", chat=f"agent:main:irc:dm:{who}", platform="irc")
        assert (SAID in (hook.message or "")) == (who == "me")


def test_the_session_itself_is_told(hook, project, forgotten):
    agent = "codex" if "rollout" in forgotten.path.name else "claude-code"
    for event in ("resume", "compacted"):
        assert hook(project, event, agent, session=forgotten.id) == ""
        assert "This session was forgotten" in hook.message


def test_nothing_is_said_without_newer_work_in_it(hook, home, project, asked, forgotten):
    os.utime(forgotten.path, (1e9, 1e9))
    with closing(sqlite3.connect(home.data / "holdover.db")) as db, db:  # as after an upgrade
        db.execute("UPDATE meta SET value = '0' WHERE name LIKE 'version %'")
    assert "forgotten" not in hook(project) + hook.message
    forgotten.chat("Lemon")
    assert hook(home.folder("other")) == "" and hook.message is None
    home.claude(project, ago=60).chat("Migrate the ledger", "Which schema should I use?")
    assert "forgotten" not in hook(project) + hook.message
