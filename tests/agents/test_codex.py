import json
import sqlite3
from contextlib import closing

import pytest

from holdover.agents.codex.tools import script_calls
from holdover.agents.compressed import zstd


def commands(home, project):
    return [(command.command, command.exit) for command in home.brief(project).commands]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('await tools.exec_command({"cmd": "ls"})', [("exec_command", {"cmd": "ls"})]),
        (
            "tools.exec_command({cmd: 'echo \\'a\\'\\n', n: 5,})",
            [("exec_command", {"cmd": "echo 'a'\n", "n": 5})],
        ),
        ("tools.exec_command({cmd: `rm ${name}`})", [("exec_command", {"cmd": None})]),
        ('text("tools.exec_command({cmd: 1})") // tools.a({b: "c"})', []),
        ("tools.exec_command(arguments)", []),
        (
            'tools.update_plan({plan: [{step: "a", status: "pending"}]})',
            [("update_plan", {"plan": [{"step": "a", "status": "pending"}]})],
        ),
    ],
)
def test_scripts_are_scanned_for_literal_calls(source, expected):
    assert list(script_calls(source)) == expected


def test_a_scripts_command_gets_its_result_once(home, project):
    session = home.codex(project).prompt("Test it").script('await tools.exec_command({cmd: "pytest"})')
    session.item("CommandExecution", id="exec-1", command=["bash", "-lc", "pytest"], exit_code=1)
    session.result("Script completed").reply("It fails.")
    assert commands(home, project) == [("pytest", 1)]


def test_a_long_command_gets_its_status_from_a_later_poll(home, project):
    session = home.codex(project).prompt("Test it").call("exec_command", cmd="go test ./...")
    session.result("Process running with session ID 7\nOutput:\n").call("write_stdin", session_id=7)
    session.result("Process exited with code 2\nOutput:\n--- FAIL: TestCart").reply("It fails.")
    assert commands(home, project) == [("go test ./...", 2)]
    assert "TestCart" in home.brief(project).errors[0].text


def test_the_editors_preamble_is_not_the_request(home, project):
    home.codex(project).chat(
        "# Context from my IDE setup:\n\n## Open tabs: a.py\n\n## My request for Codex:\nFix it all"
    )
    assert home.brief(project).goal.text == "Fix it all"


def test_the_oldest_format_has_no_envelopes(home, project):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    patch = ["apply_patch", "*** Begin Patch\n*** Update File: cart.py\n*** End Patch"]
    done = json.dumps({"output": "Done", "metadata": {"exit_code": 0}})
    session = home.codex(project)
    session.path.unlink()
    for row in [
        {"id": session.id, "timestamp": session.stamp(), "git": {"branch": "old"}},
        {"record_type": "state"},
        message("user", f"<environment_context><cwd>{project}</cwd></environment_context>"),
        message("user", "Fix the cart"),
        {
            "type": "function_call",
            "name": "shell",
            "arguments": json.dumps({"command": patch}),
            "call_id": "1",
        },
        {"type": "function_call_output", "call_id": "1", "output": done},
        message("assistant", "Fixed the cart."),
    ]:
        session.raw(row)
    brief = home.brief(project)
    assert (brief.session.prompts, brief.session.branch, brief.result.text) == (1, "old", "Fixed the cart.")
    assert [file.path for file in brief.files] == [str(project / "cart.py")]


def test_a_message_in_both_streams_counts_once(home, project):
    session = home.codex(project)
    for text in ("Go on", "Go on"):
        session.row("response_item", type="message", role="user", content=[{"text": text}])
        session.row("event_msg", type="user_message", message=text)
        session.row("event_msg", type="agent_message", message="Went on.")
        session.row("response_item", type="message", role="assistant", content=[{"text": "Went on."}])
    assert [event.kind for event in home.events(session.id)] == ["prompt", "reply"] * 2


def test_an_archived_and_compressed_session_is_the_same_session(home, project):
    session = home.codex(project).prompt("Fix the cart").run("pytest").reply("Fixed.")
    before = home.sessions(), home.events(session.id)
    (home.folder(".codex/archived_sessions") / f"{session.path.name}.zst").write_bytes(
        zstd.compress(session.path.read_bytes())
    )
    session.path.unlink()
    assert (home.sessions(), home.events(session.id)) == before


def test_a_subagent_read_before_its_parent_folds_into_it(home, project):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent-1"}}}
    child = (
        home.codex(project, meta={"source": source}).prompt("Check dates").edit("dates.py").reply("Checked.")
    )
    assert home.sessions() == []
    assert home.brief(session=child.id).result.text == "Checked."
    home.codex(project, id="parent-1", ago=4000).chat("Audit the dates", "A subagent is on it.")
    brief = home.brief(project)
    assert (brief.session.id, brief.session.prompts, len(brief.files)) == ("parent-1", 1, 1)


def test_the_branch_follows_the_sessions_own_checkouts(home, project):
    session = home.codex(project, meta={"git": {"branch": "main"}}).prompt("Branch off for the cart fix")
    session.run("git switch -c fix/cart", "Switched to a new branch 'fix/cart'").reply("Switched.")
    assert home.sessions()[0].branch == "fix/cart"


def test_a_fork_names_its_original_and_starts_from_its_goal(home, project):
    original = home.codex(project).chat("Fix the cart totals", "Round up or down?")
    home.codex(project, ago=1000, meta={"forked_from_id": original.id}).chat("Round them down")
    brief = home.brief(project)
    assert "Fix the cart totals" in brief.text
    assert brief.candidates == []


def test_either_stream_alone_is_enough_and_short_turn_ids_link_nothing(home, project):
    for prompt in ("<div>x</div> renders blank, unlike <b>y</b>", "Fix the tax"):
        session = home.codex(project).row("event_msg", type="task_started", turn_id="1")
        session.row("response_item", type="message", role="user", content=[{"text": prompt}])
        session.row("event_msg", type="task_complete", last_agent_message="Fixed.")
        session.row("event_msg", type="exec_command_begin", call_id="c", command=["pytest"])
        session.row("event_msg", type="exec_command_end", call_id="c", exit_code=1, stdout="1 failed")
        assert [event.text for event in home.events(session.id)] == [
            prompt,
            "Fixed.",
            "pytest\n1 failed\n[exit 1]",
        ]
    assert len(home.sessions()) == 2


def test_a_rename_after_the_last_record(home, project):
    session = home.codex(project).chat("Fix the cart")
    for name in ("Cart totals", "Rounding"):
        home.sync()
        with (home.path / ".codex" / "session_index.jsonl").open("a") as index:
            print(json.dumps({"id": session.id, "thread_name": name}), file=index)
        assert [found.title for found in home.sessions()] == [name]


@pytest.mark.parametrize(
    ("given", "folder"),
    [
        ("file:///srv/my%20shop/caf%C3%A9", "/srv/my shop/café"),
        ("file:///C:/my%20shop", "C:/my shop"),
        ("/srv/100%25", "/srv/100%25"),
    ],
)
def test_a_commands_folder_is_a_url(home, project, given, folder):
    session = home.codex(project).prompt("Test it")
    session.item("CommandExecution", id="exec-1", command=["pytest"], cwd=given, exit_code=0).reply("Passed.")
    home.sync()
    with closing(sqlite3.connect(home.data / "holdover.db")) as db:
        sql = "SELECT json_extract(data, '$.cwd') FROM events WHERE kind = 'command'"
        assert db.execute(sql).fetchall() == [(folder,)]
