"""Droid's records that `droid exec` does not write offline, in the forms that its program gives them."""

import json
from datetime import UTC, datetime

import pytest


def session(home, project, name, *rows, **header):
    stamp = datetime.now(UTC).isoformat()
    rows = [{"id": f"{name}-{n}", "timestamp": stamp, **row} for n, row in enumerate(rows)]
    start = {"type": "session_start", "id": name, "title": "New Session", "cwd": str(project), **header}
    path = home.folder(".factory/sessions/-shop") / f"{name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in [start, *rows]), encoding="utf-8")
    return path


def message(role, content, **more):
    return {"type": "message", "message": {"role": role, "content": content, **more}}


def call(name, **arguments):
    return message("assistant", [{"type": "tool_use", "id": "c", "name": name, "input": arguments}])


def result(text, failed):
    return message("user", [{"type": "tool_result", "tool_use_id": "c", "content": text, "is_error": failed}])


def test_to_dos_and_a_questionnaire(home, project):
    todos = {"type": "todo_state", "todos": {"todos": "1. [completed] Clamp it\n2. [in_progress] Test it"}}
    asked = call(
        "AskUser", questionnaire="1. [question] Up or down?\n[topic] Sums\n[option] Up\n[option] Down"
    )
    session(home, project, "one", message("user", "Fix the total"), todos, asked)
    brief = home.brief(project)
    assert [todo.text for todo in brief.todos] == ["Test it"]
    assert (brief.question.text, list(brief.question.options)) == ("Up or down?", ["Up", "Down"])


@pytest.mark.parametrize(
    ("text", "exits"),
    [
        ("[Process exited with code 0]\n\n[Process exited with code 3]", [3]),
        ("Error: Execute call rejected", [None]),
    ],
)
def test_a_commands_status_is_droids_own(home, project, text, exits):
    session(
        home, project, "one", message("user", "Test it"), call("Execute", command="make"), result(text, True)
    )
    assert [command.exit for command in home.brief(project).commands] == exits


def test_a_used_up_allowance_is_a_limit(home, project):
    outcome = {"type": "agent_turn_outcome", "reason": "model_usage_exhausted"}
    session(home, project, "one", message("user", "Fix the total"), outcome)
    assert home.brief(project).session.ending == "limit"


def test_a_compaction_goes_on_in_a_new_session_which_gets_the_request_back(hook, home, project):
    work = message("user", "Page the orders. Never touch the schema."), call("Create", file_path="orders.py")
    session(home, project, "one", *work, result("", False), message("assistant", "Paged."))
    path = session(home, project, "two", {"type": "compaction_state", "summaryText": "Paging."}, parent="one")
    fields = {"session": "two", "previous_session_id": "one", "transcript_path": str(path)}
    assert "Never touch the schema" in hook(project, "compacted", "droid", **fields)
