"""Cursor's traps, on a sample that was made from its published formats."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from holdover import agents
from tests.support import truth

EDITOR, CLI = "1c0ffee0-0000-4000-8000-000000000001", "3c0ffee0-0000-4000-8000-000000000003"
DATABASE = ".config/Cursor/User/globalStorage/state.vscdb"


@pytest.fixture
def home(tmp_path):
    return truth.sample_home(Path(__file__).with_name("samples") / "cursor", tmp_path / "home")


def transcript(home, session):
    return next(home.path.rglob(f"{session}.jsonl"))


def append(home, session, row):
    with transcript(home, session).open("a") as file:
        file.write(row if isinstance(row, str) else json.dumps(row) + "\n")


def put(home, key, value):
    with closing(sqlite3.connect(home.path / DATABASE)) as db, db:
        db.execute("UPDATE cursorDiskKV SET value = ? WHERE key = ?", (value, key))


def test_a_chat_in_both_places_is_one_session_even_if_its_transcript_came_first(home):
    away = (home.path / DATABASE).rename(home.path / "away")
    assert len(home.events(EDITOR, "reply")) == 1
    away.rename(home.path / DATABASE)
    assert [session.id for session in home.sessions()].count(EDITOR) == 1
    assert [len(home.events(EDITOR, kind)) for kind in ("prompt", "reply", "command")] == [1, 1, 1]
    assert [command.exit for command in home.brief(session=EDITOR).commands] == [1]


def test_the_transcript_tells_why_an_editors_turn_stopped(home):
    home.sync()
    ending = {"type": "turn_ended", "status": "error", "error": "You've hit your usage limit"}
    path = transcript(home, EDITOR).parents[1] / "2c0ffee0-0000-4000-8000-000000000002.jsonl"
    path.write_text(json.dumps(ending) + "\n")
    assert home.brief(session="2c0ffee0").session.ending == "limit"


def test_a_message_that_changes_in_place_is_read_again_and_a_damaged_one_is_counted(home):
    home.sync()
    put(
        home,
        "bubbleId:2c0ffee0-0000-4000-8000-000000000002:b1",
        json.dumps({"type": 2, "text": "It is moved."}),
    )
    assert [event.text for event in home.events("2c0ffee0", "reply")] == ["It is moved."]
    put(home, f"bubbleId:{EDITOR}:b2", "{")
    append(home, EDITOR, "\n")
    assert home.sync().skipped_lines == 1


def test_without_the_clis_database_no_exit_status_is_made_up(home):
    next(home.path.rglob(f"{CLI}/store.db")).unlink()
    append(home, CLI, '{"role": "assis')
    assert [command.exit for command in home.brief(session=CLI).commands] == [None, None]
    assert [file.path for file in home.brief(session=CLI).files] == ["/tmp/demo/shop/tax.py"]


def test_a_transcript_alone_is_placed_by_its_folders_name(home):
    (home.path / DATABASE).unlink()
    project = home.folder("my-code/shop.api")
    home.folder("my/code")
    named = transcript(home, CLI).parents[2]
    named.rename(named.with_name("-".join(re.findall("[A-Za-z0-9]+", str(project)))))
    assert [session.id for session in home.sessions(project)] == [EDITOR]


def test_an_editors_subagent_is_part_of_its_parent(home):
    order = [{"bubbleId": "b0"}, {"bubbleId": "b1"}]
    about = {"fullConversationHeadersOnly": order, "subagentInfo": {"parentComposerId": EDITOR}}
    put(home, "composerData:2c0ffee0-0000-4000-8000-000000000002", json.dumps(about))
    assert len(home.sessions()) == 3
    assert any("migrate.py" in event.text for event in home.events(EDITOR, "command"))


def test_only_the_clis_chats_are_resumed_natively(home):
    wire = agents.wire("cursor")
    assert wire.resuming(CLI, str(transcript(home, CLI))) == ["--resume", CLI]
    assert wire.resuming(EDITOR, str(transcript(home, EDITOR))) is None
    assert wire.resuming(EDITOR, str(home.path / DATABASE)) is None
