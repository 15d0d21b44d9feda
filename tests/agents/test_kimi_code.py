"""Kimi Code's traps: turns that were undone, and a strict config.toml."""

import json
import tomllib
from pathlib import Path

import pytest

from tests.support import truth
from tests.wiring.settings import install, snapshot, uninstall, write

SAMPLE = Path(__file__).with_name("samples") / "kimi-code"
CONFIG = ".kimi-code/config.toml"
MINE = '[[hooks]]\nevent = "SessionStart"\ncommand = "echo mine"\n'


def test_a_file_that_grows_line_by_line_is_read_as_a_whole_one_is(tmp_path):
    home = truth.sample_home(SAMPLE, tmp_path / "home")
    wanted = truth.truths(SAMPLE)[2]  # it has an undo and a compaction
    (wire,) = home.path.glob(f".kimi-code/sessions/*/{wanted['session_id']}/agents/main/wire.jsonl")
    lines = wire.read_bytes().splitlines(keepends=True)
    wire.write_bytes(b"")
    with home.library() as holdover:
        for line in lines:
            with wire.open("ab") as file:
                file.write(line)
            if b'"context.' in line:
                holdover.sync()
        assert truth.differences(holdover, wanted) == {}
        assert "summary" in [event.kind for event in holdover.show(wanted["session_id"]).events]
        assert [each.unknown_records for each in holdover.doctor().agents if each.sessions] == [{}]


def test_a_subagents_work_and_a_usage_limit_are_its_sessions(tmp_path):
    home = truth.sample_home(SAMPLE, tmp_path / "home")
    session = truth.truths(SAMPLE)[2]["session_id"]
    (agents,) = home.path.glob(f".kimi-code/sessions/*/{session}/agents")
    call = {"type": "tool.call", "uuid": "u", "toolCallId": "c", "name": "Bash", "args": {"command": "make"}}
    time = 1798754090000
    result = {"type": "tool.result", "toolCallId": "c", "result": {"output": "Built."}}
    rows = [{"type": "context.append_loop_event", "event": each, "time": time} for each in (call, result)]
    write(home, agents / "agent-0/wire.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    failed = {"type": "turn.ended", "reason": "failed", "error": {"message": "usage limit"}, "time": time + 1}
    with (agents / "main/wire.jsonl").open("a") as file:
        file.write(json.dumps(failed) + "\n")
    with home.library() as holdover:
        holdover.sync()
        assert holdover.resume(session=session).session.ending == "limit"
        (command,) = [event for event in holdover.show(session).events if event.kind == "command"]
    assert "Built." in command.text


@pytest.mark.parametrize(
    "text",
    ["", 'hooks = []\nmodel = "x"', f'model = "x"\n\n{MINE}\n[models.x]\na = 1\n'.replace("\n", "\r\n")],
)
def test_its_config_gets_known_fields_only_and_comes_back_to_the_byte(home, text):
    write(home, CONFIG, text)
    before = snapshot(home)
    assert install(home)[0].error is None
    hooks = tomllib.loads((home.path / CONFIG).read_text())["hooks"]
    assert {key for hook in hooks for key in hook} == {"event", "command", "timeout"}
    uninstall(home)
    assert snapshot(home) == before


def test_a_hook_added_later_outlives_an_update_and_an_uninstall(home):
    install(home, "kimi-code")
    path = home.path / CONFIG
    path.write_text(path.read_text().replace('command = "', 'command = "HOLDOVER_HOME=/old ') + f"\n{MINE}")
    install(home, "kimi-code")
    assert "/old" not in path.read_text()
    uninstall(home)
    assert path.read_text().strip() == MINE.strip()
