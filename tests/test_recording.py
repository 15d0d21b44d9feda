"""A home-made agent records its own sessions."""

import json
import subprocess
import sys

import pytest

from holdover import UnknownSessionError, UsageError, digest
from holdover.store import recorded

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def record_work(holdover, cwd, session="chat-1", agent="shop-bot"):
    events = [
        ("prompt", "Fix the rounding of invoice totals", None),
        ("edit", "billing.py", None),
        ("command", "pytest -q", {"exit": 1, "output": f"FAILED test_totals\nusing {TOKEN}"}),
        ("reply", "One test still fails. Should totals round half up?", {"final": True}),
    ]
    return [
        holdover.record(session, kind, text, agent=agent, cwd=None if number else cwd, data=data)
        for number, (kind, text, data) in enumerate(events)
    ]


def test_a_recorded_session_is_briefed_found_and_cleaned_like_any_other(home, project):
    with home.library() as holdover:
        assert record_work(holdover, project) == [1, 2, 3, 4]
    brief = home.json("resume", "--agent", "shop-bot", cwd=project)
    assert (brief["session"]["agent"], brief["session"]["ending"]) == ("shop-bot", "question")
    assert brief["question"]["text"] == "Should totals round half up?"
    assert [file["path"] for file in brief["files"]] == [str(project / "billing.py")]
    assert brief["errors"] and "transcript" not in brief["text"]
    found = home.run("search", "rounding", "--agent", "shop-bot").stdout
    assert "chat-1" in found and "transcript" not in found
    assert len(home.json("show", "shop-bot:chat-1")["events"]) == 4
    assert len(home.json("sessions", "--all", "--agent", "shop-bot")) == 1
    assert TOKEN.encode() not in home.stored_bytes()
    assert "unknown agent" in home.run("sessions", "--agent", "shop-bto").stderr


def test_a_start_hook_briefs_on_it(home, project):
    with home.library() as holdover:
        record_work(holdover, project)
    about = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "new"}
    payload = json.dumps(about | {"cwd": str(project)})
    assert "round half up" in home.run("hook", "claude-code", stdin=payload, cwd=project).stdout


def test_it_outlives_a_process_that_ends_without_closing_the_store(home, project):
    script = (
        "import os, holdover; holdover.Holdover().record('s', 'prompt', 'Ship it', agent='bot'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], env=home.env, check=True, timeout=60)
    assert [event.text for event in home.events("s")] == ["Ship it"]


def test_the_same_words_twice_are_two_events_and_agents_do_not_share_ids(home):
    with home.library() as holdover:
        numbers = [
            holdover.record("1", "prompt", "Try again", agent=name, time=5) for name in ("a", "a", "b")
        ]
    assert numbers == [1, 2, 1]


def test_a_chat_is_not_briefed_to_the_owner(home, project):
    with home.library() as holdover:
        holdover.record("s", "prompt", "Book the dentist for Monday", agent="bot", cwd=project, chat="dm:7")
        holdover.record("s", "reply", "Morning or afternoon?", agent="bot")
        assert holdover.resume(cwd=project).outcome == "none"


def test_an_excluded_project_is_not_kept_even_by_events_that_name_no_folder(home, project):
    home.configure(f"exclude = ['{project}']")
    with home.library() as holdover:
        assert record_work(holdover, project) == [None] * 4
        assert holdover.sessions() == []
    assert b"round" not in home.stored_bytes()


def test_a_forgotten_session_stays_forgotten(home, project):
    with home.library() as holdover:
        record_work(holdover, project)
        holdover.forget("chat-1")
        assert record_work(holdover, project) == [None] * 4
        with pytest.raises(UnknownSessionError):
            holdover.show("chat-1")
    assert b"round" not in home.stored_bytes()


@pytest.mark.parametrize("agent", ["claude-code", recorded.ANY_AGENT])
def test_the_transcript_takes_its_place(home, project, agent):
    with home.library() as holdover:
        record_work(holdover, project, "6be7601b", agent)
        home.claude(project, id="6be7601b").chat("Fix the rounding of invoice totals", "Fixed.")
        holdover.sync()
        assert record_work(holdover, project, "6be7601b", agent) == [None] * 4
        assert [(session.agent, session.prompts) for session in holdover.sessions()] == [("claude-code", 1)]
        assert [event.kind for event in holdover.show("6be7601b").events] == ["prompt", "reply"]
        assert holdover.search("FAILED") == []


def test_forgetting_what_was_observed_bars_the_transcript_too(home, project):
    with home.library() as holdover:
        record_work(holdover, project, "6be7601b", recorded.ANY_AGENT)
        holdover.forget("6be7601b")
    home.claude(project, id="6be7601b").chat("Fix the rounding of invoice totals")
    assert home.sessions() == []


def test_it_survives_a_new_release_reading_everything_again(home, project, monkeypatch):
    with home.library() as holdover:
        record_work(holdover, project)
        holdover.sync()
        monkeypatch.setattr(digest, "VERSION", digest.VERSION + 1)
        holdover.sync()
        assert holdover.resume(cwd=project).question.at == 4
        assert holdover.record("chat-1", "prompt", "Yes, half up", agent="shop-bot") == 5
        brief = holdover.resume(cwd=project)
    assert (brief.question, brief.session.prompts, brief.goal.at) == (None, 2, 1)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"kind": "thought"}, "unknown kind"),
        ({"text": " "}, "needs text"),
        ({"session_id": "a#1"}, "no '#'"),
        ({"session_id": ""}, "1 to 200"),
        ({"agent": "a:b"}, "no ':'"),
        ({"cwd": "/a\0b"}, "control characters"),
        ({"time": "noon"}, "ISO time"),
        ({"data": {"status": 0}}, "unknown key 'status'"),
        ({"data": {"exit": "0"}}, "type int"),
        ({"kind": "plan", "data": {"items": ["Ship it"]}}, "a list like"),
        ({"kind": "question", "data": {"options": [1]}}, "list of text"),
        ({"kind": "failure", "data": {"cause": "luck"}}, "one of limit"),
    ],
)
def test_bad_input_is_refused_by_name(home, wrong, cause):
    with home.library() as holdover:
        with pytest.raises(UsageError, match=cause):
            holdover.record(**{"session_id": "s", "kind": "command", "text": "ls", "agent": "bot"} | wrong)
        assert holdover.sessions() == []
