"""Kimi Code's own UI, where all that a start tells comes with the next prompt."""

import pytest

from tests.e2e.rig import Say
from tests.e2e.test_hooks import briefs, injected
from tests.e2e.test_install import QUESTION, install

pytestmark = pytest.mark.parametrize("agent", ["kimi-code"], indirect=True)


def test_a_person_is_told_once_after_a_new_session_and_after_a_compaction(agent, sandbox):
    install(agent, headless=False)
    rule = "Never touch the legacy coupon table"
    with agent.interactive() as ui:
        ui.turn(f"Fix the negative checkout total. {rule}.", Say(f"It is clamped now. {QUESTION}"))
        assert "active" in sandbox.holdover("sessions").stdout
        ui.command("/new")
        first = ui.turn("continue", Say("Reading the cart."))[0].text
        assert QUESTION in briefs(first)[0]
        assert injected(ui.turn("And then", Say("It is long."))[0].text) == injected(first)
        ui.command("/compact")
        assert rule in briefs(ui.turn("Go on", Say(f"I still need to know. {QUESTION}"))[0].text)[-1]
    assert not injected(agent.turn("Carry on with the checkout").sent)
