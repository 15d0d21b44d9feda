"""People's real Copilot CLI sessions, against a count of their raw records that uses none of the reader."""

import json
import re
import shutil

import pytest

# The reader was written without a look at these two.
SET_ASIDE = ["378ab881", "c3f091b3"]
STUDIED = ["10fb4666", "70b173ed", "8e081e35"]
EXITS = "SELECT json_extract(data, '$.exit') FROM events WHERE kind = 'command' ORDER BY id"
EDITS = "SELECT text FROM events WHERE kind = 'edit' AND json_extract(data, '$.ok') ORDER BY id"


def data(rows, kind):
    return [row["data"] for row in rows if row["type"] == kind]


def status_in(result):
    last_line = result.get("result", {}).get("content", "").strip().split("\n")[-1]
    return int(last_line[:-1].split()[-1]) if " with exit code " in last_line else None


def exit_status(rows, call, results):
    """From its result or, if it ran on, from the first later record that tells how its shell ended."""
    result = results.get(call["toolCallId"], {})
    shell = re.search(r"<command .*shellId: ([\w-]+)", result.get("result", {}).get("content", ""))
    if status_in(result) is not None or not shell:
        return status_in(result)
    for row in rows[[row["data"] for row in rows].index(result) :]:
        about = row["data"].get("arguments") or row["data"].get("kind")
        if isinstance(about, dict) and about.get("shellId") == shell[1]:
            status = about.get("exitCode", status_in(results.get(row["data"].get("toolCallId"), {})))
            if status is not None or row["data"].get("toolName", "").startswith("stop"):
                return status
    return None


def edited(call):
    if call["toolName"] == "apply_patch":
        return re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.+)", call["arguments"])
    return [call["arguments"]["path"]] if call["toolName"] in ("create", "edit") else []


def file_name(path):
    return re.split(r"[/\\]", path)[-1]


def ending(own):
    spoken = ("user.message", "assistant.message", "abort", "session.error")
    last = [row for row in own if row["type"] in spoken][-1]
    if last["type"] == "session.error":
        return "error"
    if last["type"] != "assistant.message" or last["data"].get("toolRequests"):
        return "cut_off"
    return "question" if last["data"]["content"].strip().endswith("?") else "done"


def counted(path):
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    own = [row for row in rows if "agentId" not in row]
    calls = data(rows, "tool.execution_start")
    results = {result["toolCallId"]: result for result in data(rows, "tool.execution_complete")}
    succeeded = [call for call in calls if results.get(call["toolCallId"], {}).get("success")]
    return {
        "prompts": [
            said["content"].split()[:5] for said in data(own, "user.message") if "source" not in said
        ],
        "exits": [exit_status(rows, c, results) for c in calls if c["toolName"] in ("bash", "powershell")],
        "edits": [file_name(path) for call in succeeded for path in edited(call)],
        "ending": ending(own),
        "unknown": {},
    }


@pytest.mark.parametrize("name", [*STUDIED, *SET_ASIDE])
def test_a_real_session_is_read_as_its_records_count(home, shared, name):
    (source,) = shared.glob(f"public/chains/other/copilot-cli/{name}*/events.jsonl")
    shutil.copyfile(source, home.folder(f".copilot/session-state/{source.parent.name}") / source.name)
    with home.library() as holdover:
        report = holdover.sync()
        shown = holdover.show(source.parent.name)
        (health,) = [each for each in holdover.doctor().agents if each.agent == "copilot-cli"]
    assert (report.errors, report.skipped_lines) == ([], 0)
    assert {
        "prompts": [e.text.split()[:5] for e in shown.events if e.kind == "prompt"],
        "exits": [status for (status,) in home.rows(EXITS)],
        "edits": [file_name(path) for (path,) in home.rows(EDITS)],
        "ending": shown.session.ending,
        "unknown": health.unknown_records,
    } == counted(source)
