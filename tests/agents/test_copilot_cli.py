"""Copilot CLI's traps, in records added to a session that the real program wrote."""

import json
import os
from pathlib import Path

import pytest

from tests.support import truth

SAMPLE = Path(__file__).with_name("samples") / "copilot-cli"
SESSION = truth.truths(SAMPLE)[1]["session_id"]


@pytest.fixture
def home(tmp_path):
    return truth.sample_home(SAMPLE, tmp_path / "home")


def add(home, kind, **data):
    """Each record is read in a pass of its own."""
    with (home.path / f".copilot/session-state/{SESSION}/events.jsonl").open("a") as file:
        file.write(json.dumps({"type": kind, "data": data, "id": os.urandom(8).hex()}) + "\n")
    assert home.sync().skipped_lines == 0
    with home.library() as holdover:
        return holdover.show(SESSION)


def call(home, tool, arguments, output):
    name = os.urandom(8).hex()
    add(home, "tool.execution_start", toolCallId=name, toolName=tool, arguments=arguments)
    return add(home, "tool.execution_complete", toolCallId=name, success=True, result={"content": output})


def test_a_command_that_runs_on_gets_its_status_later(home):
    output = "<exited with exit code 0>\n<command with shellId: 7 is still running after 30 seconds.>"
    status = "SELECT json_extract(data, '$.exit') FROM events WHERE text = 'make'"
    call(home, "bash", {"command": "make"}, output)
    assert home.rows(status) == [(None,)]
    call(home, "read_bash", {"shellId": "7"}, "Error\n<shellId: 7 completed with exit code 2>")
    assert home.rows(status) == [(2,)]


def test_autopilot_is_not_the_user_and_closes_with_a_tool(home):
    add(home, "user.message", content="Yes, round the refunds up too")
    add(home, "user.message", content="Keep working", isAutopilotContinuation=True)
    shown = call(home, "task_complete", {"summary": "All rounded."}, "Done")
    assert (shown.session.prompts, shown.session.ending) == (3, "done")


def test_a_used_up_quota_is_a_limit(home):
    add(home, "user.message", content="Yes")
    assert add(home, "session.error", errorType="quota", message="402").session.ending == "limit"


def test_a_session_is_scripted_until_a_person_takes_it_up(home):
    headless = f"SELECT headless FROM sessions WHERE id = '{SESSION}'"
    home.sync()
    assert home.rows(headless) == [(1,)]
    add(home, "system.message", content="You are the GitHub Copilot CLI.")
    assert home.rows(headless) == [(0,)]


def test_only_a_new_kind_of_record_is_unknown(home):
    add(home, "model.messages_snapshot")  # which a compaction writes
    add(home, "user.voice")
    assert [
        json.loads(kinds) for (kinds,) in home.rows("SELECT unknown FROM readings WHERE unknown != '{}'")
    ] == [{"user.voice": 1}]
