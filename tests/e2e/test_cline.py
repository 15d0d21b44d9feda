"""Cline's daemon keeps a session when its window is closed."""

import json

from tests.e2e.rig import Say
from tests.e2e.rig.terminal import Terminal
from tests.e2e.test_hooks import QUESTION, install


def test_a_session_is_active_only_in_a_window_and_is_resumed_natively(agents, sandbox):
    cline = agents("cline")
    install(cline, headless=False)

    def statuses():
        return [each["status"] for each in json.loads(sandbox.holdover("sessions", "--json").stdout)]

    with cline.interactive() as ui:
        ui.turn("Fix the negative checkout total", Say(f"It is clamped. {QUESTION}"))
        assert statuses() == ["active"]
    assert statuses() != ["active"]
    with Terminal(cline, ["holdover", "resume", "--in", "cline"]) as ui:
        ui.expect("store credit")
        ui.settle()
        (request,) = ui.turn("Yes, keep it", Say("It is kept."))
    assert QUESTION in request.text
    assert len(statuses()) == 1


def test_it_opens_on_another_agents_brief(agents, sandbox):
    cline = agents("cline")
    agents("claude-code").turn("Fix the negative checkout total", Say(f"It is clamped. {QUESTION}"))
    install(cline, headless=False)
    sandbox.model.play(cline, [Say("I have read it.")])
    ui = Terminal(cline, ["holdover", "resume", "--in", "cline"])
    try:
        ui.until(lambda: not sandbox.model.unplayed, "the first request")
    finally:
        ui.close()
    assert sandbox.model.turns[-1].text.count(QUESTION) == 1
