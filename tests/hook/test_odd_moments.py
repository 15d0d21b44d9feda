"""Agents that call the prompt hook when nobody has spoken, or call no hook after a compaction."""

import json

from holdover import agents
from tests.hook.test_imports import MAIN, loaded
from tests.hook.test_moments import QUESTION
from tests.wiring.settings import install


def test_the_empty_prompt_after_a_tool_result_is_quiet_and_not_the_first(hook, home, project, asked):
    home.folder(".qwen")
    install(home)
    hook(project, agent="qwen-code")
    empty = {"hook_event_name": "UserPromptSubmit", "session_id": "new", "cwd": str(project), "prompt": ""}
    modules, output = loaded(home, MAIN, "hook", "qwen-code", stdin=json.dumps(empty))
    assert (output, "holdover.agents" in modules) == ("", False)
    assert agents.wire("qwen-code").moment(empty, home.env, str(home.data)) is None  # as on Windows
    assert QUESTION in hook.send("qwen-code", empty | {"prompt": "continue"})


def test_the_prompt_after_an_unheard_compaction_is_told_once(hook, home, project):
    start = {"type": "session.start", "data": {"context": {"cwd": str(project)}}, "parentId": None}
    said = {"type": "user.message", "data": {"content": "Fix the total. Never touch the coupon table."}}
    rows = (json.dumps(row | {"timestamp": "2026-01-02T03:04:05Z"}) + "\n" for row in (start, said))
    (home.folder(".copilot/session-state/new") / "events.jsonl").write_text("".join(rows))
    assert hook(project, "compacting", agent="copilot-cli") == ""
    assert "coupon table" in hook(project, "prompt", agent="copilot-cli", prompt="Add a test")
    assert hook(project, "prompt", agent="copilot-cli", prompt="Add another") == ""


def test_copilots_subagents_are_told_nothing(hook, project, asked):
    assert hook(project, "prompt", agent="copilot-cli", prompt="continue", agentId="sub") == ""
    assert QUESTION in hook(project, "prompt", agent="copilot-cli", prompt="continue")
