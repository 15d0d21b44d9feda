import json
import shutil
import sqlite3
import subprocess
import sys

import pytest

from holdover import agents
from holdover.agents import openclaw
from holdover.agents.base import Reading
from holdover.agents.compressed import zstd
from holdover.agents.openclaw.database import current_id
from tests.agents.test_pi import PiSession, texts

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session_nodes (session_key PRIMARY KEY, current_session_id, entry_json, label);
    CREATE TABLE session_windows (session_id PRIMARY KEY, session_key, created_at, status, spawned_by);
    CREATE TABLE transcript_events (
        session_id, seq, event_json, created_at, event_zstd, PRIMARY KEY (session_id, seq));
    CREATE TABLE auth_profile_store (store_json);
    INSERT INTO auth_profile_store VALUES ('the-owners-credential');
"""
IDENTITIES = "CREATE TABLE transcript_event_identities (session_id, seq, event_type)"
GROUP = "agent:main:telegram:group:42"


class StoredSession(PiSession):
    def __init__(self, db, cwd, key="agent:main:main", spawned_by=None, **options):
        self.db, self.key, self.spawned_by, self.seq = db, key, spawned_by, -1
        super().__init__("", cwd, **options)

    def start(self, header):
        window = (self.id, self.key, self.time * 1000, self.spawned_by)
        self.db.execute("INSERT INTO session_windows VALUES (?, ?, ?, NULL, ?)", window)
        super().start(header)

    def raw(self, content):
        text = json.dumps(content)
        self.put(*((text, None) if len(text) < 1024 else (None, zstd.compress(text.encode()))))
        if self.db.execute("PRAGMA table_info(transcript_event_identities)").fetchall():
            identity = (self.id, self.seq, content["type"])
            self.db.execute("INSERT INTO transcript_event_identities VALUES (?, ?, ?)", identity)
        return self

    def put(self, plain, packed):
        self.seq += 1
        row = (self.id, self.seq, plain, self.time * 1000, packed)
        self.db.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", row)
        return self


@pytest.fixture
def store(home):
    return home.folder(".openclaw/agents/main/agent") / "openclaw-agent.sqlite"


@pytest.fixture
def db(store):
    connection = sqlite3.connect(store, isolation_level=None)
    connection.executescript(SCHEMA)
    yield connection
    connection.close()


@pytest.fixture
def main(db, project):
    return StoredSession(db, project)


def chats(home):
    agent, found = agents.load("openclaw"), {}
    for source in (source for shelf in agent.source_folders(home.env) for source in agent.sources(shelf)):
        reading = Reading(agent.reader.head(source))
        list(agent.reader.read(source, reading))
        found[reading.head.id] = reading.facts["chat"]
    return found


@pytest.mark.parametrize("indexed", [False, True])
def test_a_reset_starts_a_session(home, db, project, indexed):
    if indexed:
        db.execute(IDENTITIES)
    main = StoredSession(db, project).chat("Fix the cart").message("user", "reset").reply("No.")
    assert current_id(home.env, main.id) == main.id
    main.row("reset", reason="new")
    assert [session.id for session in home.sessions()] == [main.id]
    assert current_id(home.env, main.id) == f"{main.id}.2"
    main.chat("Fix the totals")
    assert [(s.id, s.cwd) for s in home.sessions()] == [(f"{main.id}.2", main.cwd), (main.id, main.cwd)]
    assert texts(home, main, "prompt") == ["Fix the cart", "reset"]
    assert texts(home, f"{main.id}.2") == ["Fix the totals", "Done."]


def test_it_is_read_while_it_is_written(home, db, main):
    main.prompt("Build it").call("exec", command="make")
    assert texts(home, main, "command") == ["make\n[never finished]"]
    db.execute("BEGIN IMMEDIATE")
    main.result("x" * 1500 + "\n\n(Command exited with code 3)", exitCode=3)
    assert home.sync().errors == []
    assert texts(home, main, "command") == ["make\n[never finished]"]
    db.execute("COMMIT")
    assert texts(home, main, "command") == [f"make\n{'x' * 1500}\n[exit 3]"]
    assert b"the-owners-credential" not in home.stored_bytes()


def test_history_that_changes_is_read_again(home, db, main):
    fork = main.chat("Fix the cart").tip
    main.chat("Try Redis")
    home.sync()
    main.row("leaf", targetId=fork)
    assert texts(home, main, "prompt") == ["Fix the cart"]
    main.back_to(fork).row("message", appendMode="side", message={"role": "user", "content": "By the way"})
    main.back_to(fork).chat("Try files")
    assert texts(home, main, "prompt") == ["Fix the cart", "Try files"]
    db.execute("DELETE FROM transcript_events WHERE seq > 0")
    main.seq = 0
    main.back_to(None).chat("Start over")
    assert texts(home, main, "prompt") == ["Start over"]


def test_damaged_events_are_counted(home, main):
    main.prompt("Fix the cart").put("{torn", None).put(None, b"not zstd").put(None, None)
    main.put(None, zstd.compress(b"{}" * 999)[:-3]).put(None, zstd.compress(bytes(65 * 2**20)))
    main.row("message", message=7).reply("Fixed.")
    report = home.sync()
    assert (report.errors, report.skipped_lines) == ([], 6)
    assert texts(home, main) == ["Fix the cart", "Fixed."]


def test_a_damaged_database_is_named(home, store):
    store.write_bytes(b"SQLite format 3\0" + b"\xff" * 4000)
    (error,) = home.sync().errors
    assert error.startswith(f"{store}: the database cannot be read")


def test_other_peoples_chats_are_kept_apart(home, db, project):
    own = ("agent:main:main", "global", "agent:main:explicit:7", "agent:main:dashboard:7")
    others = (GROUP, "agent:main:direct:ann", "agent:main:novel:7")
    expected = {}
    for age, key in enumerate([*own, *others]):
        session = StoredSession(db, project, key, ago=3600 - 100 * age).chat("Fix the cart")
        expected[session.id] = key if key in others else None
    assert chats(home) == expected
    assert expected[home.brief(project).session.id] is None


def test_a_subagent_belongs_to_the_session_that_started_it(home, db, main, project):
    main.chat("Plan it").row("reset").prompt("Fix the cart").call("sessions_spawn", task="cart").result()
    child = StoredSession(db, project, "agent:main:subagent:1", main.key, ago=3000)
    child.prompt("Write cart.py").call("write", path="cart.py").result()
    assert {session.id for session in home.sessions()} == {main.id, f"{main.id}.2"}
    brief = home.brief(project)
    assert (brief.session.prompts, [file.path for file in brief.files]) == (1, [str(project / "cart.py")])


@pytest.mark.parametrize(
    "stored",
    [
        'Sender (untrusted metadata):\n```json\n{"id": "7"}\n```\n\n[Tue 2030-01-01 09:00 UTC] Fix the cart',
        "Conversation info (untrusted metadata):\n```json\n{\n\n}\n```\n\n"
        "Sender (untrusted metadata):\n```json\n{}\n```\n\nFix the cart",
        "[Tue 2030-01-01 09:00 UTC] Sender: ⟦openclaw:ctx⟧\n```json\n{}\n```\nFix the cart",
        "Chat history: ⟦openclaw:ctx⟧\nann: hello\n\nFix the cart\n\nContext: ⟦openclaw:ctx⟧\ntopic\n\nmore",
        "System: [2030-01-01 09:00:00 UTC] Exec completed\n\nFix the cart",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nnotes\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\n\nFix the cart",
        "Context:\n<active_memory_plugin>\nnotes\n</active_memory_plugin>\n\nFix the cart",
    ],
)
def test_a_prompt_loses_its_wrapping(home, main, stored):
    assert texts(home, main.prompt(stored), "prompt") == ["Fix the cart"]


def test_heartbeats_leave_a_question_open(home, main, project):
    main.chat("Fix the cart", "[[reply_to_current]] Should it round up?").reply("NO_REPLY")
    ended = home.brief(project).session.ended_at
    main.prompt("[OpenClaw heartbeat poll]").call("read", path="HEARTBEAT.md").result().reply("HEARTBEAT_OK")
    assert home.brief(project).session.ended_at == ended
    main.prompt("Child finished", provenance={"kind": "inter_session"})
    main.chat("[OpenClaw heartbeat poll]", "The disk is nearly full.")
    brief = home.brief(project)
    assert (brief.session.prompts, brief.question.text) == (1, "Should it round up?")


def test_its_own_tools(home, main, project):
    main.prompt("Fix the cart")
    main.call("apply_patch", input="*** Add File: a.py\n+1\n*** Delete File: b.py").result()
    main.call("edit", path="c.py").result(status="error")
    main.call("exec", command="make").result(status="running", sessionId="job")
    main.call("process", action="poll").result(status="completed", sessionId="job", exitCode=2)
    main.call(
        "tool_call", id="progress_card", args={"plan": [{"step": "Round", "status": "pending"}]}
    ).result()
    main.call("ask_user", questions=[{"question": "Which way?", "options": [{"label": "Up"}]}])
    brief = home.brief(project)
    assert sorted(file.path for file in brief.files) == [str(project / "a.py"), str(project / "b.py")]
    assert [(command.command, command.exit) for command in brief.commands] == [("make", 2)]
    assert ([todo.text for todo in brief.todos], brief.question.options) == (["Round"], ["Up"])
    main.result(status="answered", answers={"answers": {"way": ["Up"]}})
    assert texts(home, main, "question") == ["Which way?\n- Up\n[answer: Up]"]


def test_older_files_and_whose_they_are(home, project):
    shelf = home.folder(".openclaw/agents/main/sessions")
    own, group, past, deleted = (PiSession(shelf, project).chat("Fix the cart") for _ in range(4))
    past.path.rename(f"{past.path}.reset.2030-01-01")
    deleted.path.rename(f"{deleted.path}.deleted.2030-01-01")
    index = {"agent:main:main": {"sessionId": own.id}}
    (shelf / "sessions.json").write_text(json.dumps(index))
    assert chats(home) == {own.id: None, group.id: None, past.id: None}
    (shelf / "sessions.json").unlink()
    chats(home)
    (shelf / "sessions.json").write_text(json.dumps({**index, GROUP: {"sessionId": group.id}}))
    assert chats(home) == {own.id: None, group.id: GROUP, past.id: f"unknown:{past.id}"}
    home.sync(shelf)
    assert {session.agent for session in home.sessions()} == {"openclaw"}


@pytest.mark.parametrize(
    ("env", "place"),
    [
        ({"OPENCLAW_STATE_DIR": "~/state", "OPENCLAW_PROFILE": "work"}, "state"),
        ({"OPENCLAW_PROFILE": "work"}, ".openclaw-work"),
        ({"OPENCLAW_PROFILE": "default"}, ".openclaw"),
        ({"OPENCLAW_HOME": "~/service"}, "service/.openclaw"),
    ],
)
def test_its_own_variables_move_it(home, env, place):
    assert openclaw.root(home.env | env) == str(home.path / place)


@pytest.mark.skipif(sys.platform != "linux", reason="a process is named after a link to its program on Linux")
def test_a_turn_is_active_only_while_openclaw_runs(home, db, main, store, tmp_path):
    main.prompt("Fix the cart")
    db.execute("UPDATE session_windows SET status = 'running'")
    (tmp_path / "openclaw").symlink_to(shutil.which("sh"))
    command = [tmp_path / "openclaw", "-c", 'exec 3<"$0"; echo; read line', store]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert home.sessions()[0].status == "active"
    assert home.sessions()[0].status == "interrupted"
