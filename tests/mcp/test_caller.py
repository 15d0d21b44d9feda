"""The caller's own session is never picked, and a chat sees only itself."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from tests.agents.test_hermes import ADDED, OLD_SCHEMA, State

TOOL = "mcp__holdover__resume"


@pytest.fixture
def earlier(home, project):
    return home.claude(project).chat("Fix the negative checkout total", "Round up or down?")


def chosen(tools, **arguments):
    return tools("resume", **arguments)["session"]["id"]


def is_open(home, session):
    marker = {"pid": os.getpid(), "sessionId": session.id}
    (home.folder(".claude/sessions") / f"{os.getpid()}.json").write_text(json.dumps(marker))


@pytest.mark.parametrize("remote", [False, True])
def test_the_session_that_has_recorded_the_call_is_the_caller(serve, home, project, earlier, remote):
    tools = serve(remote=remote)
    own = home.claude(project, ago=0).prompt("Get back into the checkout total").call(TOOL)
    assert chosen(tools, cwd=str(project)) == chosen(tools, query="checkout total") == earlier.id
    assert [hit["session"]["id"] for hit in tools("search", query="checkout")["hits"]] == [earlier.id]
    assert [each["id"] for each in tools("memory_sessions")["sessions"]] == [earlier.id]
    assert chosen(tools, session=own.id) == own.id


def test_a_request_may_name_its_session_or_a_subagent_of_it(tools, home, project, earlier):
    own = home.codex(project, ago=10).chat("Tidy the imports")
    spawned = {"source": {"subagent": {"thread_spawn": {"parent_thread_id": own.id}}}}
    child = home.codex(project, ago=5, meta=spawned).prompt("Look at the history")
    assert chosen(tools, meta={"threadId": own.id}) == earlier.id
    assert chosen(tools, meta={"threadId": child.id}) == earlier.id
    assert chosen(tools, meta={"threadId": "not written yet"}) == own.id


def test_after_a_clear_the_session_in_the_variable_is_the_one_to_resume(serve, home, project, earlier):
    first = home.claude(project, ago=60).chat("Add a shipping estimate", "Per kilo or per parcel?")
    tools = serve(CLAUDE_CODE_SESSION_ID=first.id)
    is_open(home, first)
    assert chosen(tools) == earlier.id
    is_open(home, home.claude(project, ago=2).prompt("Pick the shipping work up again"))
    assert chosen(tools) == first.id


def test_with_no_other_sign_it_is_the_agents_latest_in_mid_turn(serve, home, project, earlier):
    tools = serve(agent="codex")
    killed = home.codex(project, ago=600).prompt("Migrate the orders").call("exec_command", cmd="make")
    assert chosen(tools) == killed.id
    home.codex(project, ago=3).prompt("Get back into the migration")
    assert chosen(tools) == killed.id


def test_another_window_that_has_just_crashed_is_picked(serve, home, project, earlier):
    tools = serve(agent="claude-code")
    home.claude(project, ago=0).prompt("Get back into the migration").call(TOOL)
    crashed = home.claude(project, ago=-5).prompt("Migrate the orders").call("Bash", command="make")
    assert chosen(tools) == crashed.id


def test_a_locked_store_still_answers(tools, home, project, earlier):
    assert chosen(tools) == earlier.id
    earlier.chat("And the tax")
    with closing(sqlite3.connect(home.library().places.store)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked" in tools.text("resume")


class Gateway(State):
    def chat(self, name, person):
        self.start(name, "irc", session_key=f"agent:main:irc:dm:{person}", user_id=person)

    def asks(self, name, person, words="Where were we with the plan?"):
        self.now, self.step = time.time() - 1, 0.01
        self.chat(name, person)
        self.row("user", words)
        self.call(TOOL, {})

    def answers(self):
        self.row("assistant", "Here it is.", finish_reason="stop")


@pytest.fixture
def gateway(home, earlier):
    state = Gateway(home.folder(".hermes"), OLD_SCHEMA + ADDED)
    state.chat("ann-1", "ann")
    state.turn("Plan the offsite budget", reply="Which city should I book?")
    state.chat("ben-1", "ben")
    state.turn("Plan my resignation letter", reply="Which date should I put?")
    with closing(state.db):
        yield state


def test_a_chat_sees_only_itself(serve, project, gateway, earlier):
    tools = serve(agent="hermes")
    gateway.asks("ann-2", "ann")
    assert chosen(tools) == "ann-1"
    assert "Which city" in tools.text("show", session="ann-1")
    for other in ("ben-1", earlier.id):
        assert "another chat" in tools.error("show", session=other)
        assert "another chat" in tools.error("resume", session=other)
    said = tools.text("memory_sessions") + tools.text("resume", cwd=str(project))
    for tool in ("resume", "search", "memory_recall", "memory_smart_search"):
        said += tools.text(tool, query="plan resignation checkout")
    assert "offsite" in said
    assert not [words for words in ("resignation letter", "negative checkout") if words in said]

    gateway.answers()
    gateway.asks("cy-1", "cy")
    assert tools("resume", cwd=str(project))["outcome"] == "none"


def test_what_a_chat_saves_stays_in_it(serve, home, gateway):
    tools = serve(agent="hermes")
    gateway.asks("ann-2", "ann", "Ann is allergic to peanuts.")
    tools("remember", text="Ann is allergic to peanuts.")
    tools("set_flag", name="just_reset")
    assert "peanuts" in tools.text("memory_recall", query="allergic")
    gateway.answers()
    gateway.asks("ben-2", "ben")
    assert "peanuts" not in tools.text("memory_recall", query="allergic") + tools.text("resume")
    with home.library() as holdover:
        assert [flag.chat for flag in holdover.flags()] == ["agent:main:irc:dm:ann"]


def test_a_gateway_gets_nothing_unless_the_chat_is_certain(serve, gateway):
    tools = serve(agent="hermes")
    assert "cannot tell which chat" in tools.error("search", query="checkout")
    gateway.asks("ann-2", "ann")
    gateway.asks("ben-2", "ben")
    assert "cannot tell which chat" in tools.error("resume")
    assert "cannot tell which chat" in tools.error("remember", text="Ann is allergic to peanuts.")
    gateway.answers()
    assert chosen(tools) == "ann-1"


def test_the_owners_agent_gets_no_chat(serve, gateway, earlier):
    tools = serve(agent="claude-code")
    gateway.asks("ann-2", "ann")
    assert chosen(tools) == earlier.id
    assert "another chat" in tools.error("show", session="ann-1")


def test_a_chat_that_fell_silent_holds_nobody_up(serve, gateway, earlier):
    """As one does after a reset notice."""
    tools, anyones = serve(agent="hermes"), serve()
    gateway.asks("ben-2", "ben")
    gateway.row("tool", '{"result": "saved"}', tool_call_id="call_0")
    assert chosen(anyones) == earlier.id
    gateway.asks("ann-2", "ann")
    assert chosen(tools) == "ann-1"


def test_case_45_global_memories_reach_only_the_owners_chat(serve, home, project, gateway, earlier):
    with home.library() as holdover:
        memory = holdover.remember("My salary goes to the Zurich account", is_global=True)
    tools = serve(agent="hermes")
    gateway.asks("ben-2", "ben")
    said = tools.text("resume") + tools.text("memory_smart_search", expandIds=f"mem_{memory.id}")
    for tool in ("memory_recall", "memory_smart_search"):
        said += tools.text(tool, query="salary") + tools.text(tool, query="salary", project=str(project))
    assert "resignation" in said and "Zurich" not in said
    assert tools("memory_governance_delete", memoryIds=f"mem_{memory.id}")["deleted"] == 0

    home.configure('owner_chats = ["agent:main:irc:dm:ann"]')
    gateway.answers()
    gateway.asks("ann-2", "ann")
    assert "Zurich" in tools.text("memory_recall", query="salary")
    assert tools("resume", cwd=str(project))["session"]["id"] == earlier.id
    assert "negative checkout" in tools.text("search", query="checkout")
    assert "negative checkout" in tools.text("show", session=earlier.id)
    assert "another chat" in tools.error("show", session="ben-1")
