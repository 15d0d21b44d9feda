"""What the fuzzer, and ordinary variations of files, have found."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from fuzz import targets
from holdover.agents.hooks import Wire
from holdover.hook.call import Call
from holdover.hook.clock import Clock
from tests.agents.test_opencode import Store
from tests.support.truth import OWN_SAMPLES, sample_home

SAVED_ELSEWHERE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark": lambda text: "\ufeff" + text,
    "blank lines after": lambda text: text + "\n\n",
    "no last line end": lambda text: text.rstrip("\n"),
}
PASTED = {
    "cr": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "tabs": lambda text: text.replace("- ", "-\t"),
    "colours": lambda text: text.replace("- The", "\x1b[32m- The"),
}


@pytest.mark.parametrize("form", SAVED_ELSEWHERE)
def test_an_export_is_imported_in_any_ordinary_form(home, project, form):
    home.claude(project).chat("Fix the café total")
    file = home.path / "export.jsonl"
    with home.library() as holdover:
        holdover.sync()
        holdover.export_store(file)
    file.write_bytes(SAVED_ELSEWHERE[form](file.read_bytes().decode()).encode())
    with home.library(HOLDOVER_HOME=str(home.path / "other")) as holdover:
        holdover.import_store(file)
        assert [session.title for session in holdover.sessions()] == ["Fix the café total"]


@pytest.mark.parametrize("form", SAVED_ELSEWHERE | PASTED)
def test_markdown_gives_the_same_memories_in_any_ordinary_form(home, form):
    text = "# Notes\n\n- The café host is green.\n- Backups run on Sunday.\n"
    (file := home.path / "notes.md").write_bytes((SAVED_ELSEWHERE | PASTED)[form](text).encode())
    with home.library() as holdover:
        found = [memory.text for memory in holdover.import_memories(file, is_global=True).memories]
    assert found == ["The café host is green.", "Backups run on Sunday."]


def test_a_session_whose_id_is_not_utf_8_is_briefed(home, project, monkeypatch):
    home.claude(project).chat("Fix the cart", "Should I round up?")
    monkeypatch.setattr("os.environ", home.env)
    payload = {"event": "start", "session_id": "new\udcc7", "cwd": str(project)}
    reply = Call("pi", Clock())._reply(Wire(), payload, Wire().moment(payload, home.env, ""))
    assert "round up" in reply["context"]


def test_a_session_without_an_id_is_reported_and_not_listed(home):
    rows = [
        {"type": "session", "id": "\0"},
        {"type": "message", "message": {"role": "user", "content": "Hi"}},
    ]
    file = home.folder(".pi/agent/sessions/shop") / "2026_a.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert home.sync().errors == [f"{file}: its session has no id"]
    assert home.sessions() == []


def test_an_opencode_message_without_an_id_costs_only_itself(home, project):
    store = Store(home.path / ".local" / "share" / "opencode" / "opencode.db", project)
    with closing(store.db):
        store.db.execute("UPDATE message SET id = NULL WHERE id = ?", [store.turn("Fix the tax")])
        store.turn("Fix the cart")
        assert [event.text for event in home.events(store.id, "prompt")] == ["Fix the cart"]


def test_a_skill_keeps_its_name_after_a_kill_between_its_file_and_its_commit(home):
    with home.library() as holdover:
        holdover.add_skill("ship", "Use when releasing", "1. Tag the commit.", is_global=True)
        holdover.export_store(home.path / "export.jsonl")
    for again in (
        lambda holdover: holdover.import_store(home.path / "export.jsonl"),
        lambda holdover: holdover.add_skill(
            "ship", "Use when releasing", "1. Tag the commit.", is_global=True
        ),
    ):
        (home.data / "holdover.db").unlink()
        with home.library() as holdover:
            again(holdover)
            assert [skill.name for skill in holdover.skills(all=True)] == ["ship"]


def test_a_flag_whose_details_are_not_utf_8_says_so(home):
    content = f'{int(time.time())}\n{{"next": "Open the café"}}\n'
    (home.folder("holdover") / ".migration_phase").write_bytes(content.encode("cp1252"))
    with home.library() as holdover:
        assert [flag.name for flag in holdover.flags()] == ["migration_phase"]
        assert "not UTF-8" in holdover.flag_problems()[0]


def test_a_kimi_session_whose_state_is_damaged_is_reported_until_it_is_whole(tmp_path):
    home = sample_home(OWN_SAMPLES / "kimi-code", tmp_path / "home")
    state = next(home.path.rglob("state.json"))
    whole = state.read_bytes()
    state.write_bytes(whole[:100])
    assert "state.json" in home.sync().errors[0]
    assert len(home.sessions()) == 2
    state.write_bytes(whole)
    assert len(home.sessions()) == 3


def test_a_cursor_message_whose_id_is_not_text_costs_only_itself(tmp_path):
    home, chat = (
        sample_home(OWN_SAMPLES / "cursor", tmp_path / "home"),
        "2c0ffee0-0000-4000-8000-000000000002",
    )
    with closing(sqlite3.connect(next(home.path.rglob("state.vscdb")))) as db, db:
        key = f"composerData:{chat}"
        value = json.loads(db.execute("SELECT value FROM cursorDiskKV WHERE key = ?", [key]).fetchone()[0])
        value["fullConversationHeadersOnly"].insert(0, {"bubbleId": "\ud83c", "type": 2})
        db.execute("UPDATE cursorDiskKV SET value = ? WHERE key = ?", [json.dumps(value), key])
    assert home.sync().errors == []
    assert [event.text for event in home.events(chat, "prompt")] == ["Migrate the ledger"]


def test_the_fuzz_targets_can_be_loaded():
    targets.load_everything()
    assert "prompts" in targets.TARGETS
