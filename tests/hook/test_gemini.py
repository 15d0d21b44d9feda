"""Gemini CLI is told once a session, and again after a compression."""

import json
import os
import sys

import pytest

from holdover.hook import before_agent
from holdover.store import hook_notes
from tests.hook.test_imports import MAIN, loaded

QUESTION = "Should I round up or down?"


class Gemini:
    def __init__(self, hook, project):
        self.hook, self.project, self.rows = hook, project, 0
        folder = hook.home.folder(".gemini/tmp/shop/chats")
        (folder.parent / ".project_root").write_text(str(project))
        self.path = folder / "session-2026-01-02T03-04-g1.jsonl"
        self.path.write_text(json.dumps({"sessionId": "g1", "projectHash": "0", "kind": "main"}) + "\n")

    def write(self, kind, content, **fields):
        self.rows += 1
        row = {"id": str(self.rows), "timestamp": "2026-01-02T03:04:05Z", "type": kind, "content": content}
        with self.path.open("a") as file:
            file.write(json.dumps(row | fields) + "\n")

    def fire(self, name, through=(), **fields):
        place = {"session_id": "g1", "cwd": str(self.project), "transcript_path": str(self.path)}
        return self.hook.send("gemini-cli", {"hook_event_name": name, **place, **fields}, through=through)


@pytest.fixture
def gemini(hook, project, asked):
    return Gemini(hook, project)


def test_a_start_is_briefed_once(gemini):
    assert QUESTION in gemini.fire("SessionStart", source="startup")
    assert gemini.fire("BeforeAgent") == ""


def test_after_a_clear_the_brief_waits_for_the_prompt(gemini):
    assert gemini.fire("SessionStart", source="clear") == ""
    assert QUESTION in gemini.fire("BeforeAgent")
    assert gemini.fire("BeforeAgent") == ""


@pytest.mark.parametrize("under_way", [False, True])
def test_a_missed_start_is_made_up_for_only_at_the_first_prompt(gemini, under_way):
    if under_way:
        gemini.write("gemini", "Done.")
    assert bool(gemini.fire("BeforeAgent")) != under_way
    assert gemini.fire("BeforeAgent") == ""


def test_a_compression_is_noticed_once(gemini):
    gemini.fire("SessionStart", source="startup")
    gemini.write("user", [{"text": "Page the orders. Never touch the schema."}])
    gemini.write("gemini", "The summary is in <state_snapshot> tags.")
    assert gemini.fire("BeforeAgent") == ""
    gemini.write("user", [{"text": "<state_snapshot>Paging.</state_snapshot>"}])
    assert "Never touch the schema" in gemini.fire("BeforeAgent")
    assert gemini.fire("BeforeAgent") == ""


def test_a_scripted_run_is_briefed_only_if_configured_and_never_at_its_start(gemini, home):
    program = home.path / "gemini.js"
    program.write_text("import subprocess, sys; subprocess.run(sys.argv[3:])")
    through = [sys.executable, program, "-p", "Go"]
    for briefed in (False, True):
        home.configure(f"[inject]\nheadless = {json.dumps(briefed)}")
        assert gemini.fire("SessionStart", through, source="startup") == ""
        assert (QUESTION in gemini.fire("BeforeAgent", through)) == briefed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells where a process's input comes from")
@pytest.mark.parametrize(("options", "briefed"), [([], False), (["--acp"], True)])
def test_a_piped_run_is_scripted_unless_an_editor_drives_it(gemini, home, options, briefed):
    program = home.path / "gemini.js"
    program.write_text(f"import subprocess, sys; subprocess.run(sys.argv[{1 + len(options)}:])")
    through = [sys.executable, program, *options]
    told = gemini.fire("SessionStart", through, source="startup") + gemini.fire("BeforeAgent", through)
    assert (QUESTION in told) == briefed


@pytest.mark.parametrize(("model", "full"), [("gemini-2.5-pro", 420_000), ("gemma-4-31b-it", 103_000)])
def test_a_note_is_asked_for_once_before_a_compression(gemini, model, full):
    gemini.fire("SessionStart", source="startup")
    gemini.fire("BeforeAgent", prompt="Add a cart")
    for used, is_asked in ((full - 2000, False), (full, True), (full + 2000, False)):
        gemini.write("gemini", "Done.", model=model, tokens={"input": used - 20, "output": 20})
        assert ("soon be full" in gemini.fire("BeforeAgent", prompt="And the retries")) == is_asked


def test_a_later_prompt_gets_the_quiet_answer_unless_it_stands_for_another_moment(gemini, home):
    place = {"session_id": "g1", "cwd": str(gemini.project), "transcript_path": str(gemini.path)}
    payload = json.dumps({"hook_event_name": "BeforeAgent", "prompt": "And the retries", **place})

    def is_quiet():
        modules, _ = loaded(home, MAIN, "hook", "gemini-cli", stdin=payload)
        return modules.isdisjoint({"dataclasses", "sqlite3", "holdover.agents"})

    gemini.fire("SessionStart", source="startup")
    gemini.fire("BeforeAgent", prompt="Add a cart")
    hook_notes.note_window(str(home.data), "gemini-cli", os.getpid(), "before-resume")
    assert not is_quiet()
    hook_notes.note_window(str(home.data), "gemini-cli", os.getpid(), "g1")
    assert is_quiet()
    attached = "That's it for today\n--- Content from referenced files ---\n" + "a = 1\n" * 99
    assert "seems to be stopping" in gemini.fire("BeforeAgent", prompt=attached)
    gemini.write("user", [{"text": "<state_snapshot>Paging.</state_snapshot>"}])
    assert [is_quiet(), is_quiet()] == [False, True]
    gemini.write("gemini", "x" * before_agent.MOST_UNSEEN)
    assert [is_quiet(), is_quiet()] == [False, True]
    gemini.fire("SessionStart", source="clear")
    assert not before_agent.is_only_a_prompt(str(home.data), "gemini-cli", "g1", str(gemini.path), "Go on")
