"""After `holdover install`, each real agent starts briefed, and nothing of ours can break it."""

import json
import os
import sys

import pytest

from holdover.brief.for_agent import TAG
from tests.e2e.rig import AGENTS, Say
from tests.e2e.test_hooks import briefs, injected

QUESTION = "Should the unused part of a coupon be kept as store credit?"

SHIMS_THAT_COMPACT = ["hermes", "opencode", "opencode-2", "kilo", "pi"]
WITH_A_UI = ["claude-code", "codex", "hermes", "opencode-2", "copilot-cli", "qwen-code", "cline"]
odd_home = pytest.mark.parametrize("sandbox", [{"home_name": "Zoë's home"}], indirect=True, ids=["odd-home"])


def install(agent, *, headless=True, program="holdover"):
    box = agent.sandbox
    box.write(".config/holdover/config.toml", f"[inject]\nheadless = {str(headless).lower()}\n")
    box.run(program, "install", agent.name)
    if agent.name == "codex":
        agent.trust_hooks()


def health(agent):
    report = json.loads(agent.sandbox.holdover("doctor", "--json", check=False).stdout)
    return next(each for each in report["agents"] if each["agent"] == agent.name)


def leave_a_question(agents):
    agents("claude-code").turn("Fix the negative checkout total", Say(f"It is clamped now. {QUESTION}"))


@odd_home
@pytest.mark.parametrize("agent", [name for name in AGENTS if AGENTS[name].is_told], indirect=True)
def test_the_next_session_is_briefed_until_uninstall(agent):
    install(agent)
    agent.turn("Fix the negative checkout total", Say(f"It is clamped now. {QUESTION}"))
    second = agent.turn("Carry on with the checkout", Say(f"I still need to know. {QUESTION}"))
    (brief,) = briefs(second.sent)
    assert QUESTION in brief
    assert "Recorded history" not in agent.sandbox.holdover("show", second.session, "--json").stdout
    assert not any(TAG in each.text for each in agent.sandbox.model.requests if each.kind == "title")
    found = health(agent)
    assert (found["hook"], found["problems"], found["sessions"]) == ("current", [], 2)
    assert found["fired_at"]

    agent.sandbox.holdover("uninstall")
    assert QUESTION not in agent.turn("Carry on with the checkout").sent


@pytest.mark.parametrize("agent", WITH_A_UI, indirect=True)
def test_a_person_is_briefed_once_and_a_script_is_not(agents, agent):
    leave_a_question(agents)
    install(agent, headless=False)
    with agent.interactive() as ui:
        first = ui.turn("Carry on with the checkout", Say("Reading the cart."))[0].text
        second = ui.turn("And then", Say("Should refunds go to the card?"))[0].text
    assert QUESTION in briefs(first)[0]
    assert injected(second) == injected(first)
    assert "refunds go to the card" not in agent.turn("Carry on with the checkout").sent


@pytest.mark.parametrize(
    "agent",
    ["gemini-cli", "opencode", "opencode-2", "kilo", "pi", "copilot-cli", "qwen-code", "droid"],
    indirect=True,
)
def test_a_script_is_not_briefed(agents, agent):
    leave_a_question(agents)
    install(agent, headless=False)
    assert QUESTION not in agent.turn("Carry on with the checkout").sent
    assert health(agent)["fired_at"]


def test_a_broken_or_deleted_holdover_does_not_break_the_agent(agent):
    box = agent.sandbox
    script = box.root / "venv" / "bin" / "holdover"
    box.run(sys.executable, "-m", "venv", "--without-pip", box.root / "venv")
    (packages,) = (box.root / "venv").glob("lib/*/site-packages")
    (packages / "ours.pth").write_text("\n".join(filter(None, sys.path)), encoding="utf-8")
    box.write(script, f'#!/bin/sh\nexec "{script.parent}/python" -P -m holdover "$@"\n').chmod(0o755)
    install(agent, program=script)

    box.write(script, f'#!/bin/sh\ntouch "{box.tmp}/called"; echo Traceback >&2; exit 2\n')
    assert "Traceback" not in agent.turn("Fix the totals", Say("Fixed.")).sent
    assert (box.tmp / "called").exists()
    script.unlink()
    assert "Fix the taxes" in agent.turn("Fix the taxes", Say("Fixed.")).sent


@pytest.mark.skipif(os.environ.get("HOLDOVER_E2E") != "all", reason="slow: set HOLDOVER_E2E=all to run it")
@pytest.mark.parametrize("agent", SHIMS_THAT_COMPACT, indirect=True)
def test_a_compacted_session_gets_its_own_instructions_back(agent):
    install(agent)
    rule = "Never touch the legacy coupon table"
    session = agent.turn(f"Fix the negative checkout total. {rule}.", Say("Looking.")).session
    agent.turn("Read the cart first", Say("It is long. " + "More words. " * 200), session=session)
    agent.compact(session)
    requests = agent.sandbox.model.requests
    if requests[-1].kind == "summary":  # else the agent has gone on by itself
        agent.turn("Go on", session=session)
    summarised = max(n for n, request in enumerate(requests) if request.kind == "summary")
    after = next(request for request in requests[summarised:] if request.kind == "turn")
    assert rule in after.text.partition(f"<{TAG}")[2]


def test_each_person_on_a_gateway_gets_only_their_own_chat(agents):
    hermes = agents("hermes")
    model = hermes.sandbox.model
    install(hermes, headless=False)
    with hermes.gateway("ann", "bob") as irc:

        def say(person, text, reply):
            model.play(hermes, [Say(reply)])
            irc.write(person, text, reply[-20:])
            return model.turns[-1].text

        say("ann", "Fix the negative checkout total", QUESTION)
        assert QUESTION not in say("bob", "Plan the trip to Lisbon", "Which week suits you?")
        irc.write("ann", "/new", "reset")
        sent = say("ann", "Carry on", "I am waiting for that answer.")
    assert QUESTION in briefs(sent)[0]
    assert "Lisbon" not in sent


def test_a_gateway_chat_is_briefed_after_a_reset_and_after_a_compaction(agents):
    claw, key = agents("openclaw"), "agent:main:main"
    if not claw.sandbox.network.isolated:
        pytest.skip("the gateway's port needs a network namespace")
    install(claw, headless=False)
    claw.start_gateway()

    def brief(prompt, reply):
        return "".join(briefs(claw.gateway_turn(key, prompt, Say(reply))))

    assert not brief("Fix the negative checkout total", QUESTION)
    claw.gateway_call("sessions.reset", key=key)
    assert QUESTION in brief("Keep it as store credit. Never touch the legacy table.", "More words. " * 300)
    assert QUESTION in brief("Read the cart first", "More words. " * 300)
    claw.gateway_call("sessions.compact", key=key)
    assert "Never touch the legacy table" in brief("Go on", "Done.")


def test_doctor_agrees_with_codex_on_trust_and_uninstall_keeps_the_users(agents):
    codex = agents("codex")
    box = codex.sandbox

    def trust():
        return {(hook["command"], hook["trustStatus"]) for hook in codex.hooks()}

    box.holdover("install", "codex")
    path = box.home / ".codex" / "hooks.json"
    hooks = json.loads(path.read_text(encoding="utf-8"))
    hooks["hooks"]["SessionStart"].append({"hooks": [{"type": "command", "command": "echo mine"}]})
    box.write(path, hooks)
    assert health(codex)["trusted"] is False

    codex.trust_hooks()
    box.run("python", "-m", "holdover", "install", "codex")
    assert {status for _, status in trust()} == {"trusted"}
    assert health(codex)["trusted"] is True

    hooks["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 2
    box.write(path, hooks)
    assert "modified" in {status for _, status in trust()}
    assert health(codex)["trusted"] is False

    box.holdover("uninstall")
    assert trust() == {("echo mine", "trusted")}
