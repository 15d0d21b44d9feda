"""The tools threads and correct_thread, and resume with a thread."""

import pytest

from tests.support.threads import QUESTION, call, in_chat, two_threads


@pytest.fixture
def work(home, project):
    return two_threads(home, project)


def test_threads_are_listed_and_resumed(tools, home, work):
    home.claude(home.folder("blog"), ago=20000).chat("Write a post")
    footer, queue = tools("threads")["threads"]
    assert len(tools("threads", all=True)["threads"]) == 3
    assert tools("threads", open=True)["threads"] == [footer]
    assert tools("threads", limit=1)["more"]
    assert tools("threads", meta={"threadId": work.second.id})["yours"] == queue["id"]
    text = tools.text("threads")
    assert all(words in text for words in (footer["id"], QUESTION, work.second.id, "<holdover-brief>"))
    for named in ({"thread": queue["id"]}, {"thread": work.first.id}, {"query": queue["id"]}):
        resumed = tools("resume", **named)
        assert (resumed["thread"]["id"], resumed["session"]["id"]) == (queue["id"], work.second.id)


def test_threads_are_corrected(tools, work):
    def correct(action, session, **more):
        return tools("correct_thread", action=action, thread=session.id, **more)["thread"]

    assert correct("done", work.other)["state"] == "done"
    assert correct("reopen", work.other)["state"] == "open"
    assert correct("rename", work.first, title="Queue")["title"] == "Queue"
    assert len(correct("join", work.first, others=[work.other.id])["sessions"]) == 3
    assert correct("split", work.other)["sessions"] == [work.other.id]


def test_a_refusal_names_its_cause(serve, tools, project):
    assert "needs a title" in tools.error("correct_thread", action="rename", thread="a")
    assert "needs others" in tools.error("correct_thread", action="done", thread="a", others=["b"])
    assert "not both" in tools.error("threads", cwd=str(project), all=True)
    assert "absolute path" in serve(remote=True).error("threads")


def test_a_chat_sees_and_corrects_only_its_own(tools, home, project, work):
    in_chat(home, "irc:guest", "guest", "Book the venue for May")
    in_chat(home, "irc:other", "other", "Order the flowers")
    guest = {"meta": {"threadId": "guest"}}
    before = call(home, "threads")
    for where in ({}, {"all": True}, {"cwd": str(project)}):
        assert [each["sessions"] for each in tools("threads", **where, **guest)["threads"]] == [["guest"]]
    for thread in (each for each in before if each.sessions != ["guest"]):
        for name in (thread.id, thread.sessions[0]):
            assert thread.title not in tools.error("resume", thread=name, **guest)
            for action, more in (("done", {}), ("rename", {"title": "Mine"}), ("split", {})):
                tools.error("correct_thread", action=action, thread=name, **more, **guest)
            tools.error("correct_thread", action="join", thread="guest", others=[name], **guest)
    assert call(home, "threads") == before
    assert tools("correct_thread", action="done", thread="guest", **guest)["thread"]["state"] == "done"
    assert len(tools("threads", all=True)["threads"]) == 2


def test_a_note_is_left_on_the_callers_thread_and_a_chat_reaches_no_other(tools, home, work):
    note = tools("note", text="Halfway", open=["The runbook"], meta={"threadId": work.second.id})
    assert (note["session"], note["author"]) == (work.second.id, "agent")
    assert tools("resume", thread=work.first.id)["note"] == note
    assert "the limit is 8,000" in tools.error("note", text="x" * 8001)
    in_chat(home, "irc:guest", "guest", "Book the venue for May")
    guest = {"meta": {"threadId": "guest"}}
    assert "another chat" in tools.error("note", text="Mine", session=work.first.id, **guest)
    assert tools("note", text="Mine", **guest)["session"] == "guest"
