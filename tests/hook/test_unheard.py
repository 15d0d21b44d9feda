"""Starts whose output the agent drops: Kimi Code's, which its next prompt stands in for, and Goose's."""

import json
import subprocess

import pytest

from holdover import HoldoverError
from tests.agents.test_kimi_code import SAMPLE
from tests.hook.conftest import Hook
from tests.hook.test_launch import QUESTION, launch, programs  # noqa: F401
from tests.support import truth
from tests.wiring.settings import install


def call(home, agent, cwd, **fields):
    payload = json.dumps({"session_id": "new", "cwd": str(cwd), **fields}).encode()
    said = subprocess.check_output(Hook(home).command(agent), input=payload, cwd=cwd, env=home.env)
    return json.loads(said)["message"] if said else ""


def start(home, cwd):
    return call(home, "kimi-code", cwd, hook_event_name="SessionStart", source="startup")


def prompt(home, cwd, text, title="Checkout", **fields):
    parts = [{"type": "text", "text": text}]
    return call(
        home,
        "kimi-code",
        cwd,
        hook_event_name="UserPromptSubmit",
        prompt=parts,
        session_title=title,
        **fields,
    )


def test_a_flag_and_the_brief_wait_for_a_prompt_that_can_be_told(hook, home, project, asked):
    with home.library() as holdover:
        holdover.set_flag("plants", next="Water the plants", cwd=project)
    assert call(home, "goose", project, event="SessionStart") == ""
    assert start(home, project) == ""
    told = prompt(home, project, "continue")
    assert (told.count(QUESTION), "Water the plants" in told) == (1, True)
    assert told.endswith("</holdover-brief>")
    assert prompt(home, project, "continue") == ""


def test_a_run_without_a_title_is_a_scripts(hook, home, project, asked):
    start(home, project)
    assert prompt(home, project, "continue", title=None) == ""


def test_an_agent_that_takes_no_first_prompt_gets_the_brief_from_its_hook(hook, home, project, asked):
    brief = home.brief(project)
    with pytest.raises(HoldoverError, match="holdover install kimi-code"):
        launch(home, "kimi-code", brief)
    install(home, "kimi-code")
    assert launch(home, "kimi-code", brief).argv[1:] == []
    start(home, project)
    assert QUESTION in prompt(home, project, "Paint the shed")


def test_a_compaction_is_told_at_the_next_prompt_even_after_a_resume(hook, tmp_path):
    home = truth.sample_home(SAMPLE, tmp_path / "other")
    hook.home, cwd = home, home.folder("code")
    own = {"session_id": truth.truths(SAMPLE)[0]["session_id"]}
    assert call(home, "kimi-code", cwd, hook_event_name="PostCompact", **own) == ""
    assert call(home, "kimi-code", cwd, hook_event_name="SessionStart", source="resume", **own) == ""
    assert "Fix the negative checkout total" in prompt(home, cwd, "Go on", **own)
    assert prompt(home, cwd, "Go on", **own) == ""
