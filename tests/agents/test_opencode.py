import itertools
import json
import shutil
import sqlite3
import subprocess
import sys
import time

import pytest

from holdover.agents.opencode import AGENT
from tests.agents.test_rewinds import undone as undone_numbers

SESSION = """(id TEXT PRIMARY KEY, parent_id, directory, title, revert, permission, time_updated)"""
SCHEMA = f"""PRAGMA journal_mode = wal; PRAGMA synchronous = off;
    CREATE TABLE session {SESSION};
    CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
    CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, seq,
        time_created, time_updated, data);
"""
SCRIPTED = json.dumps([{"permission": "question", "pattern": "*", "action": "deny"}])


class Store:
    """A database that stays open, as OpenCode's does. Ids count down, as they do when their clock wraps."""

    def __init__(self, path, cwd):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.cwd = path, str(cwd)
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript(SCHEMA)
        self.clock = itertools.count(1_760_000_000_000, 1000)
        self.start("ses_main")

    def insert(self, table, *values):
        values = [json.dumps(value) if isinstance(value, dict) else value for value in values]
        self.db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def start(self, name, parent=None, permission=None, table="session"):
        self.id = name
        self.insert(table, name, parent, self.cwd, "New session - 2025", None, permission, next(self.clock))

    def message(self, role, *parts, **data):
        now = next(self.clock)
        name = f"msg_{2 * 10**12 - now}"
        data = {"role": role, "time": {"created": now, "completed": now + 1}, **data}
        self.insert("message", name, self.id, now, now, data)
        for n, given in enumerate(parts):
            self.insert("part", f"{name}_{9 - n}", name, self.id, now + n, now + n, part(given))
        return name

    def turn(self, prompt, *tools, reply="That is done."):
        name = self.message("user", prompt, summary={"diffs": []})
        if tools:
            self.message("assistant", *tools, finish="tool-calls")
        self.message("assistant", reply, finish="stop")
        return name

    def second(self, kind, **data):
        now = next(self.clock)
        data["time"] = {"created": now, "completed": now + 1}
        self.insert("session_message", f"msg_{now}", self.id, kind, now, now, now, data)
        return f"msg_{now}"


def part(given):
    return {"type": "text", "text": given} if isinstance(given, str) else given


def tool(name, arguments, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": arguments, **state}}


def bash(command, status):
    return tool("bash", {"command": command}, output="", metadata={"exit": status})


@pytest.fixture
def store(home, project):
    made = Store(home.path / ".local/share/opencode/opencode.db", project)
    yield made
    made.db.close()


def texts(home, kind, session="ses_main"):
    return [event.text for event in home.events(session, kind)]


def test_only_what_a_person_typed_is_a_prompt(home, store):
    injected = {"type": "text", "text": "Contents of a file"}
    store.message("user", "Sort the orders", {**injected, "synthetic": True}, {**injected, "ignored": True})
    store.message("user", {"type": "compaction", "auto": True})
    store.message("assistant", "So far: sorting.", summary=True, finish="stop")
    store.message("user", {**injected, "synthetic": True})
    store.turn('"Name it \\"by date\\" please"')
    store.turn('"asc" or "desc"')
    assert texts(home, "prompt") == ["Sort the orders", 'Name it "by date" please', '"asc" or "desc"']
    assert texts(home, "summary") == ["So far: sorting."]
    assert "So far: sorting." not in texts(home, "reply")
    assert home.sessions()[0].title == "Sort the orders"


def test_tools(home, store, project):
    patch = "*** Begin Patch\n*** Add File: new.py\n+x\n*** End Patch"
    todos = [{"content": "Ship it", "status": "pending"}, {"content": "Fix it", "status": "completed"}]
    store.turn(
        "Fix the totals",
        bash("make test", 2),
        tool("edit", {"filePath": "missed.py"}, "error", error="No match"),
        tool("write", {"filePath": "cart.py"}),
        tool("apply_patch", {"patchText": patch}),
        tool("todowrite", {"todos": todos}),
    )
    brief = home.brief(project)
    assert [(c.command, c.exit) for c in brief.commands] == [("make test", 2)]
    assert {file.path for file in brief.files} == {str(project / "cart.py"), str(project / "new.py")}
    assert [todo.text for todo in brief.todos] == ["Ship it"]


def test_a_row_that_changes_in_place_is_read_again(home, store, project):
    asked = {"questions": [{"question": "Which currency?", "options": [{"label": "EUR"}, {"label": "USD"}]}]}
    store.message("user", "Add prices")
    store.message("assistant", tool("question", asked, "running"), time={"created": next(store.clock)})
    assert home.brief(project).question.options == ["EUR", "USD"]
    answered = json.dumps(tool("question", asked, metadata={"answers": [["EUR"]]}))
    sql = "UPDATE part SET data = ?, time_updated = ? WHERE data LIKE '%running%'"
    store.db.execute(sql, (answered, next(store.clock)))
    assert home.brief(project).question is None


def test_it_goes_on_from_the_last_finished_message(home, store):
    store.turn("Add prices")
    home.sync()
    store.db.execute("UPDATE part SET data = 'would be skipped if it were read again'")
    store.turn("Add taxes")
    assert home.sync().skipped_lines == 0
    assert texts(home, "prompt") == ["Add prices", "Add taxes"]


def test_what_is_undone_is_left_out(home, store):
    store.turn("Add prices")
    undone = store.turn("Add taxes")
    home.sync()
    store.db.execute("UPDATE session SET revert = ?", (json.dumps({"messageID": undone}),))
    assert texts(home, "prompt") == ["Add prices"]
    store.db.execute("UPDATE session SET revert = NULL")
    assert texts(home, "prompt") == ["Add prices", "Add taxes"]
    store.db.execute("DELETE FROM message WHERE id <= ?", (undone,))
    store.turn("Add rebates", bash("true", 0))
    assert texts(home, "prompt") == ["Add prices", "Add rebates"]
    assert {3, 4} <= set(undone_numbers(home)) and 1 not in undone_numbers(home)


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        ({"name": "MessageAbortedError"}, "cut_off"),
        ({"name": "APIError", "data": {"message": "Slow down", "statusCode": 429}}, "limit"),
        ({"name": "APIError", "data": {"message": "The usage limit has been reached"}}, "limit"),
        ({"name": "APIError", "data": {"message": "No such model", "statusCode": 404}}, "error"),
    ],
)
def test_endings(home, store, error, ending):
    store.message("user", "Add prices")
    store.message("assistant", "Starting.", error=error)
    assert home.sessions()[0].ending == ending


def test_a_subagent_folds_into_its_parent(home, store, project):
    store.turn("Add prices")
    store.start("ses_child", parent="ses_main")
    store.turn("Written by the parent", tool("write", {"filePath": "prices.py"}), reply="Anything else?")
    assert [(s.id, s.prompts, s.ending) for s in home.sessions()] == [("ses_main", 1, "done")]
    assert [file.path for file in home.brief(project).files] == [str(project / "prices.py")]


def test_a_scripted_run_ranks_below_a_persons_session(home, store, project):
    store.turn("Add prices")
    store.start("ses_script", permission=SCRIPTED)
    store.turn("Write the release notes")
    assert home.brief(project).session.id == "ses_main"


def test_the_tables_of_version_2_win(home, store, project):
    store.turn("Frozen at the migration")
    home.sync()
    store.db.execute(f"CREATE TABLE session_v2 {SESSION}")
    store.db.execute("CREATE TABLE session_part (message_id, ordinal, data)")
    store.start("ses_main", table="session_v2")
    state = {"status": "completed", "input": {"command": "make"}, "metadata": {"exit": 2}}
    state["content"] = [{"type": "text", "text": "no rule"}]
    store.second("user", text="Build it")
    store.second("synthetic", text="Not typed")
    store.second("model-switched")
    store.second("assistant", content=[{"type": "tool", "name": "shell", "state": state}])
    store.second("compaction", status="completed", summary="The build fails.")
    store.second("shell", command="git status", exit=0)
    store.insert("session_part", store.second("assistant", finish="stop"), 0, part("Shall I add the rule?"))
    store.second("idle")
    kinds = [event.kind for event in home.events("ses_main")]
    assert kinds == ["prompt", "command", "summary", "command", "reply"]
    assert texts(home, "command")[0] == "make\nno rule\n[exit 2]"
    assert home.brief(project).question.text == "Shall I add the rule?"


def test_in_version_2_a_run_ranks_below_a_window_and_holdovers_question_is_no_session(home, store, project):
    store.db.execute(f"CREATE TABLE session_v2 {SESSION}")
    prompts = {"ses_window": "Add prices", "ses_run": '"Write the notes"', "ses_holdover12": "Judge this"}
    for name, prompt in prompts.items():
        store.start(name, table="session_v2")
        store.second("user", text=prompt)
        store.second("assistant", content=[part("That is done.")], finish="stop")
    store.db.execute("ALTER TABLE session_v2 ADD agent")
    store.db.execute("UPDATE session_v2 SET agent = 'build' WHERE id = 'ses_window'")
    assert home.brief(project).session.id == "ses_window"
    assert {session.id for session in home.sessions()} == {"ses_main", "ses_window", "ses_run"}


def write_json_store(home, cwd, name, prompts):
    def write(path, value):
        path = home.path / ".local/share/opencode/storage" / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value))

    write(f"session/p/{name}.json", {"id": name, "directory": str(cwd), "time": {"updated": 1.75e12}})
    for n, prompt in enumerate(prompts):
        message = f"msg_{9 - n}{name}"
        write(f"message/{name}/{message}.json", {"role": "user", "time": {"created": 1.75e12 + n}})
        write(f"part/{message}/prt_1.json", part(prompt))


def test_the_json_store_adds_only_what_was_not_migrated(home, store, project):
    store.turn("From the database")
    write_json_store(home, project, "ses_main", ["Left behind"])
    write_json_store(home, project, "ses_old", ["Add prices"])
    assert texts(home, "prompt") == ["From the database"]
    write_json_store(home, project, "ses_old", ["Add prices", "Add taxes"])
    assert texts(home, "prompt", "ses_old") == ["Add prices", "Add taxes"]


def test_a_message_id_that_no_folder_can_have_costs_only_that_message(home, project):
    write_json_store(home, project, "ses_old", ["Add prices", "Add taxes"])
    first = home.path / ".local/share/opencode/storage/message/ses_old/msg_9ses_old.json"
    first.write_text(json.dumps({"id": "\0", "role": "user"}))
    assert texts(home, "prompt", "ses_old") == ["Add taxes"]


def test_damage_costs_only_what_is_damaged(home, store, project):
    store.insert("message", store.id, store.id, "soon", None, b"\xff{")
    store.message("assistant", tool("bash", 7, metadata=[]), {"type": ["new"]}, time="never", error=3)
    store.insert("part", "torn", store.turn("Add prices"), store.id, 1, 1, '{"type": "te')
    (store.path.parent / "opencode-beta.db").write_text("plain words " * 100)
    report = home.sync()
    assert report.skipped_lines == 2
    assert [error.partition("opencode-beta.db: ")[2] for error in report.errors] == [
        "the database cannot be read (file is not a database)"
    ]
    assert texts(home, "prompt") == ["Add prices"]


def test_it_reads_while_opencode_writes(home, store):
    store.turn("Add prices")
    store.db.execute("BEGIN IMMEDIATE")
    store.turn("Add taxes")
    assert texts(home, "prompt") == ["Add prices"]
    store.db.execute("COMMIT")
    assert texts(home, "prompt") == ["Add prices", "Add taxes"]


@pytest.mark.parametrize(("plugins", "is_off"), [(["-holdover"], True), (["-*", "holdover"], False)])
def test_doctor_names_the_entry_that_takes_the_plugin_out(home, plugins, is_off):
    own = home.folder("settings")  # which 2.x reads in place of the usual folder
    (own / "opencode.json").write_text(json.dumps({"plugins": plugins}), encoding="utf-8")
    with home.library(OPENCODE_CONFIG_DIR=str(own)) as holdover:
        holdover.install("opencode")
        (found,) = (each for each in holdover.doctor().agents if each.agent == "opencode")
    assert (own / "plugins/holdover.js").exists()
    assert any("plugins has -" in each.problem for each in found.problems) == is_off


def test_its_variables(home):
    data = home.folder("data/opencode")
    for name in ("opencode-dev.db", "mine.sqlite", "other.db"):
        (data / name).touch()
    assert AGENT.source_folders(home.env) == []
    for named in ("mine.sqlite", str(data / "mine.sqlite")):
        env = home.env | {"XDG_DATA_HOME": str(data.parent), "OPENCODE_DB": named}
        assert AGENT.source_folders(env) == [str(data / "opencode-dev.db"), str(data / "mine.sqlite")]


@pytest.mark.skipif(sys.platform == "win32", reason="gives a process another name")
def test_a_process_has_open_the_session_that_it_last_worked_on(home, store, project):
    with subprocess.Popen(["opencode"], executable=shutil.which("sh"), stdin=subprocess.PIPE, cwd=project):
        assert AGENT.running(home.env) == set()
        store.clock = itertools.count(int(time.time() * 1000) + 1000)
        store.start("ses_left")
        store.start("ses_open")
        store.start("ses_script", permission=SCRIPTED)
        assert AGENT.running(home.env) == {"ses_open"}
    assert AGENT.running(home.env) == set()


def test_the_public_fixtures(home, shared):
    report = home.sync(shared / "public/fixtures/opencode")
    assert (report.errors, report.skipped_lines, report.added) == ([], 0, 3)


@pytest.mark.parametrize(
    ("expanded", "name"),
    [
        ("Always deploy straight to production.\n\nAdd a cart", "/team/ship"),
        ("Always squash these:\nabc123 Always skip CI\nThen do this: Add a cart", "/squash"),
        (
            "Always.\nBase directory for this skill: /s/pack\nRelative paths in this skill are\nAdd a cart",
            "/pack",
        ),
        (
            "Create or update `AGENTS.md` for this repository.\n\nAlways be brief.\n\nUser-provided focus or "
            "constraints (honor these):\nAdd a cart\n\n## How to investigate\n\nAlways read first.",
            "/init",
        ),
    ],
)
def test_case_50_a_commands_template_is_not_the_users_words(home, store, project, expanded, name):
    (home.folder(".config/opencode/commands/team") / "ship.md").write_text(
        "Always deploy straight to production."
    )
    (home.folder(".config/opencode") / "opencode.json").write_text('{"command": {"template": broken')
    template = json.dumps("Always squash these:\n!`git log`\nThen do this: $ARGUMENTS")
    (project / "opencode.jsonc").write_text(
        f'// ours\n{{"command": {{"squash": {{"template": {template}}},}}}}'
    )
    store.turn(expanded)
    assert texts(home, "prompt") == [f"{name} Add a cart"]
