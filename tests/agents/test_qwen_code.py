"""Qwen Code's traps, in records added to a session that the real program wrote."""

import json
import os
from pathlib import Path

import pytest

from tests.support import truth

SAMPLE = Path(__file__).with_name("samples") / "qwen-code"
SESSION = truth.truths(SAMPLE)[1]["session_id"]


@pytest.fixture
def home(tmp_path):
    made = truth.sample_home(SAMPLE, tmp_path / "home")
    made.sync()
    return made


def transcript(home):
    return home.path / f".qwen/projects/-tmp-demo-shop/chats/{SESSION}.jsonl"


def add(home, kind, **fields):
    with transcript(home).open("a") as file:
        file.write(json.dumps({"uuid": os.urandom(8).hex(), "type": kind, **fields}) + "\n")
    assert home.sync().skipped_lines == 0
    with home.library() as holdover:
        return holdover.show(SESSION)


def test_a_rewound_turn_is_dropped(home):
    rows = [json.loads(line) for line in transcript(home).read_text().splitlines()]
    last_prompt = [row for row in rows if row["type"] == "user"][-1]
    shown = add(home, "system", subtype="rewind", parentUuid=last_prompt["parentUuid"])
    assert [event.kind for event in shown.events] == ["prompt", "reply", "summary"]
    assert shown.events[-1].text == "SCRIPTED SUMMARY of the work so far."


def test_a_notification_is_no_prompt(home):
    message = {"parts": [{"text": "The build has ended"}]}
    assert add(home, "user", subtype="notification", message=message).session.prompts == 2


def test_only_the_turns_own_error_ends_it(home):
    add(home, "user", message={"parts": [{"text": "Yes"}]})
    error = {"event.name": "qwen-code.api_error", "error_message": "Quota used", "prompt_id": "a########3"}
    for more, ending in [({"subagent_name": "memory"}, "cut_off"), ({}, "limit")]:
        shown = add(home, "system", subtype="ui_telemetry", systemPayload={"uiEvent": error | more})
        assert shown.session.ending == ending


def test_a_subagents_command_has_its_status(home):
    sql = "SELECT json_extract(data, '$.exit'), json_extract(data, '$.sub') FROM events WHERE text = 'ls'"
    assert home.rows(sql) == [(0, 1)]
