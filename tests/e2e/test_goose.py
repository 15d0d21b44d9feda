"""Goose cannot be told anything by a hook."""

import pytest

from tests.e2e.rig import Say
from tests.e2e.test_hooks import injected
from tests.e2e.test_install import QUESTION, health, install, odd_home

pytestmark = pytest.mark.parametrize("agent", ["goose"], indirect=True)


@odd_home
def test_its_hooks_fire_and_tell_nothing_and_leave_nothing_behind(agent, sandbox):
    install(agent)
    agent.turn("Fix the negative checkout total", Say(f"It is clamped now. {QUESTION}"))
    assert not injected(agent.turn("Carry on with the checkout", Say(QUESTION)).sent)
    found = health(agent)
    assert (found["hook"], found["mcp"], found["problems"]) == ("current", "current", [])
    assert found["fired_at"]
    assert not list(sandbox.home.rglob(".goosehints"))
    sandbox.holdover("uninstall")
    assert "holdover" not in (sandbox.home / ".config/goose/config.yaml").read_text(encoding="utf-8")
