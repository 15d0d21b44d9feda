"""`holdover resume --in` opens the real agents."""

import json
import os

import pytest

from tests.e2e.rig import Say, UsageLimit
from tests.e2e.rig.terminal import Terminal
from tests.e2e.test_hooks import QUESTION, briefs, injected, install


def resume_in(agent, *arguments):
    agent.sandbox.model.play(agent, [Say("Picking it up.")])
    return Terminal(agent, ["holdover", "resume", "--in", agent.name, *arguments])


@pytest.mark.parametrize(
    "agent",
    ["claude-code", "codex", "hermes", "opencode", "opencode-2", "kilo", "pi", "kimi-code", "goose"],
    indirect=True,
)
def test_another_agent_opens_with_that_brief_and_no_other(agents, agent, sandbox):
    first = agents("codex" if agent.name == "claude-code" else "claude-code")
    chosen = first.turn("Migrate the ledger as @notes.txt says", UsageLimit()).session
    (sandbox.project / "notes.txt").write_text("private words")
    first.turn("Fix the negative total", Say(QUESTION))
    install(agent, headless=False)
    before = len(sandbox.model.turns)
    ui = resume_in(agent, "--session", chosen)
    try:
        if agent.name in ("hermes", "kimi-code"):  # they wait for the user's first words
            ui.expect(agent.ready)
            ui.turn("Go on", Say("Picking it up."))
        ui.expect("Picking it up")
        sent = sandbox.model.turns[before].text
        assert sent.count("Recorded history") == 1
        assert "Migrate the ledger" in briefs(sent)[0]
        assert QUESTION not in sent
        assert "private words" not in sent

        def stored():
            listed = json.loads(sandbox.holdover("sessions", "--all", "--json").stdout)
            ours = [session["id"] for session in listed if session["agent"] == agent.name]
            return "".join(sandbox.holdover("show", name, "--json").stdout for name in ours)

        ui.until(lambda: "Picking it up" in stored(), "the reply to be recorded")
        assert "ledger" not in stored()
    finally:
        ui.close()


@pytest.mark.parametrize("agent", ["claude-code", "codex"], indirect=True)
def test_the_same_agent_resumes_natively(agent):
    install(agent, headless=False)
    agent.turn("Fix the negative total", Say(QUESTION))
    with resume_in(agent) as ui:
        ui.expect("store credit")
        ui.settle()
        sent = ui.turn("Keep it")[0].text
    assert QUESTION in sent
    assert injected(sent) == []


@pytest.mark.skipif(os.environ.get("HOLDOVER_E2E") != "all", reason="slow: set HOLDOVER_E2E=all to run it")
@pytest.mark.parametrize("agent", ["hermes"], indirect=True)
def test_a_session_of_another_profile_resumes_natively(agent, sandbox):
    config = (sandbox.home / ".hermes/config.yaml").read_text(encoding="utf-8")
    profile = sandbox.write(".hermes/profiles/work/config.yaml", config).parent
    agent.turn("Fix the negative total", Say(QUESTION), env={"HERMES_HOME": str(profile)})
    with resume_in(agent) as ui:
        ui.expect("store credit")
        ui.expect(agent.ready)
        ui.settle()
        assert QUESTION in ui.turn("Keep it")[0].text
