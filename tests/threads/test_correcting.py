"""What the user sets outranks what is derived, and lasts."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.threads import call, grouped, two_threads

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def work(home, project):
    return two_threads(home, project)


def waiting(home):
    return [thread.sessions[0] for thread in call(home, "threads", open=True)]


def test_done_lasts_until_there_is_new_activity(home, work):
    call(home, "finish_thread", work.other.id)
    assert waiting(home) == []
    assert [loop.id for loop in call(home, "loops", dismissed=True)] == [work.other.id]
    work.other.chat("Grey", "Light or dark grey?")
    assert waiting(home) == [work.other.id]


def test_a_thread_that_only_looked_finished_is_reopened(home, work):
    assert call(home, "reopen_thread", work.first.id).state == "open"
    assert waiting(home) == [work.other.id, work.first.id]
    work.second.raw({"type": "event_msg", "payload": {"type": "token_count"}})  # read again, with nothing new
    assert waiting(home) == [work.other.id, work.first.id]
    call(home, "finish_thread", work.first.id)
    assert waiting(home) == [work.other.id]


def test_an_agent_corrects_the_thread_that_it_is_in(home, project, work):
    own = home.claude(project, ago=600).prompt("continue").edit("footer.css").reply("In bold too?")
    with home.library(CLAUDE_CODE_SESSION_ID=own.id) as holdover:
        holdover.sync()
        assert holdover.finish_thread(work.other.id).sessions == [work.other.id, own.id]
    assert waiting(home) == []


def test_a_title_is_cleaned_and_leads_the_brief(home, project, work):
    title = call(home, "rename_thread", work.second.id, f"Queue\n\x1b[31m work \udcff{TOKEN}").title
    assert title.startswith("Queue") and not {"\n", "\x1b"} & set(title)
    assert TOKEN.encode() not in home.stored_bytes()
    assert home.brief(project, thread=work.first.id).text.startswith(title)


def test_a_join_keeps_the_oldest_id_and_a_split_undoes_it(home, work):
    footer, queue = call(home, "threads")
    call(home, "rename_thread", queue.id, "Queue")
    joined = call(home, "join_threads", footer.id, queue.id)
    assert (joined.id, joined.title, joined.sessions) == (queue.id, "Queue", queue.sessions + footer.sessions)
    assert call(home, "resume", thread=footer.id).thread.id == queue.id
    assert call(home, "split_thread", work.other.id) == footer
    assert [thread.title for thread in call(home, "threads")] == [footer.title, "Queue"]


@pytest.mark.parametrize("which", ["first", "second"])
def test_a_split_lasts_when_the_sessions_grow(home, work, which):
    session = getattr(work, which)
    assert call(home, "split_thread", session.id).sessions == [session.id]
    work.first.chat("Add the metrics of the queue")
    work.second.chat("Add the metrics of the queue")
    assert grouped(home) == [[work.other.id], [work.second.id], [work.first.id]]


def test_chats_are_not_joined(home, work):
    with home.library() as holdover:
        holdover.record("dm", "prompt", "Book the venue for May", agent="bot", chat="irc:guest")
    done = home.run("thread", "join", "dm", work.other.id)
    assert done.returncode == 1 and "different chats" in done.stderr


@pytest.mark.parametrize("which", ["first", "second"])
def test_forgetting_leaves_none_of_a_sessions_words(home, project, which):
    sessions = {}
    for place, name in enumerate(("first", "second", "third")):
        session = sessions[name] = home.claude(project, ago=9000 - 1000 * place)
        session.prompt(f"Follow docs/{name}plan.md. Don't touch the {name}ledger table.").edit(
            f"{name}file.py"
        )
        session.todos(**{f"write_{name}runbook": "pending"})
        session.reply(f"The {name}mutex does not work through pgbouncer.")
    call(home, "join_threads", *(session.id for session in sessions.values()))
    words = [f"{which}{word}" for word in ("plan", "ledger", "file", "runbook", "mutex")]
    assert words[1] in home.brief(project).text
    call(home, "forget", sessions.pop(which).id)
    stored = home.stored_bytes()
    assert [word for word in words if word.encode() in stored] == []
    told = str(home.brief(project).to_dict())
    assert [word for word in words if word in told] == []
    assert grouped(home) == [[session.id for session in sessions.values()]]


def test_a_repair_keeps_the_marks(home, project, work):
    call(home, "rename_thread", work.first.id, "Queue")
    call(home, "split_thread", work.second.id)
    call(home, "reopen_thread", work.second.id)
    call(home, "finish_thread", work.other.id)
    before = call(home, "threads")
    store = home.data / "holdover.db"
    with closing(sqlite3.connect(store)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (size,) = db.execute("PRAGMA page_size").fetchone()
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'thread_links'").fetchone()
    with store.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert home.run("threads", "--all").returncode == 1
    home.run("doctor", "--repair")
    assert call(home, "threads") == before
    assert waiting(home) == [work.second.id]
