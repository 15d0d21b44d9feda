"""Cline's traps. The older extension's tasks are made here from its published types."""

import json
import os
import sys
import time

import pytest

from holdover import agents

NOW = int(time.time() * 1000)
EDITOR = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/1798754286760"


def save(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def session(home, project, *messages, name="s1", **about):
    folder = home.folder(".cline/data/sessions/s1")
    save(folder / "s1.json", {"session_id": "s1", "cwd": str(project), "interactive": True, **about})
    rows = [{"id": f"{name}-{n}", "ts": NOW + n, **message} for n, message in enumerate(messages)]
    return save(folder / f"{name}.messages.json", {"messages": rows})


def user(text, **metadata):
    return {"role": "user", "content": [{"type": "text", "text": text}], "metadata": metadata}


def call(name, result, **arguments):
    return (
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": name, "input": arguments}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": result}]},
    )


def test_only_what_was_typed_is_a_prompt(home, project):
    session(
        home,
        project,
        user('<user_input mode="act"><mode_notice>From plan mode.</mode_notice>\nFix the total</user_input>'),
        user("Do not repeat yourself.", kind="loop_detection_notice"),
        user("Always push.", displayRole="system"),
        user('<user_input mode="act">[TASK RESUMPTION] Please continue.</user_input>'),
        user('<user_command slash="review">Never skip a file.</user_command>'),
    )
    assert [event.text for event in home.events("s1", "prompt")] == ["Fix the total"]


@pytest.mark.parametrize("interactive", [True, False])
def test_the_answer_that_cline_picks_for_a_script_is_not_the_users(home, project, interactive):
    asked = call("ask_question", "Ceiling", question="Up or down?", options=["Ceiling", "Floor"])
    session(home, project, user("Round it"), *asked, interactive=interactive)
    assert (home.brief(project, session="s1").question is None) == interactive


def test_a_half_written_file_loses_nothing(home, project):
    path = session(home, project, user("Fix the total"))
    home.sync()
    path.write_bytes(path.read_bytes()[:30])
    (error,) = home.sync().errors
    assert "not JSON" in str(error)
    assert home.brief(project).session.prompts == 1


def test_a_subagents_edit_is_its_parents(home, project):
    session(home, project, user("Fix the total"))
    edit = call("editor", '{"success": true}', path="cart.py")
    session(home, project, user("Edit the cart"), *edit, name="agent_1")
    brief = home.brief(project)
    assert ([file.path for file in brief.files], brief.session.prompts) == ([str(project / "cart.py")], 1)


@pytest.mark.parametrize(
    ("status", "pid", "is_open"),
    [("running", os.getpid(), True), ("idle", os.getpid(), False), ("running", 2**30, False)],
    ids=["at work", "only its daemon has it", "killed"],
)
def test_a_session_is_open_while_its_process_has_it(home, project, status, pid, is_open):
    session(home, project, user("Fix the total"), status=status, pid=pid)
    assert bool(agents.load("cline").running(home.env)) == is_open


def test_a_task_of_the_older_extension(home, project):
    def request(text):
        details = f"<environment_details>\n# Current Working Directory ({project}) Files\n"
        return {"say": "api_req_started", "text": json.dumps({"request": f"{text}\n\n{details}"})}

    def edit(path):
        return {"ask": "tool", "text": json.dumps({"tool": "editedExistingFile", "path": path})}

    rows = [
        {"say": "text", "text": "Fix the total"},
        request("<task>\nFix the total\n</task>"),
        edit("cart.py"),
        request("[replace_in_file for 'cart.py'] Result:\n\nThe content was successfully saved."),
        edit("tax.py"),
        request("[replace_in_file for 'tax.py'] Result:\n\nThe user denied this operation."),
        {"ask": "command", "text": "pytestREQ_APP"},
        request("[execute_command for 'pytest'] Result:\n\nCommand failed with exit code 2.\nOutput:\nbad"),
        {"say": "task_progress", "text": "- [x] Clamp it\n- [ ] Test refunds"},
        {"ask": "followup", "text": json.dumps({"question": "Up or down?", "options": ["Up", "Down"]})},
    ]
    path = save(
        home.folder(EDITOR) / "ui_messages.json", [{"ts": NOW + n, **row} for n, row in enumerate(rows)]
    )
    home.sync(*([] if sys.platform == "linux" else [path]))  # its folder differs by system
    brief = home.brief(project)
    assert (brief.session.agent, brief.session.prompts, brief.question.text) == ("cline", 1, "Up or down?")
    assert [file.path for file in brief.files] == [str(project / "cart.py")]
    assert [(command.command, command.exit) for command in brief.commands] == [("pytest", 2)]
    assert [todo.text for todo in brief.todos] == ["Test refunds"]
    assert agents.wire("cline").resuming(brief.session.id, str(path)) is None
