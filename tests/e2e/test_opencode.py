"""OpenCode 2, whose windows and scripted runs share one service."""

import json

import pytest

from tests.e2e.rig import Run, Say
from tests.e2e.test_hooks import briefs
from tests.e2e.test_install import QUESTION, install, leave_a_question

pytestmark = pytest.mark.parametrize("agent", ["opencode-2"], indirect=True)


def test_the_switch_holds_for_one_window_and_a_command_knows_its_session(agents, agent, sandbox):
    leave_a_question(agents)
    install(agent, headless=False)
    with agent.interactive(env={"HOLDOVER_DISABLE": "1"}) as ui:  # which starts the service
        assert QUESTION not in ui.turn("Carry on with the checkout", Say(f"Again: {QUESTION}"))[0].text
    with agent.interactive() as ui:
        steps = Run(f"holdover resume > {sandbox.tmp}/brief"), Say("I have looked.")
        assert QUESTION in briefs(ui.turn("Carry on with the checkout, quokka", *steps)[0].text)[0]
        listed = json.loads(sandbox.holdover("sessions", "--json").stdout)
        assert [session["status"] for session in listed].count("active") == 1
    brief = (sandbox.tmp / "brief").read_text(encoding="utf-8")
    assert QUESTION in brief and "quokka" not in brief
