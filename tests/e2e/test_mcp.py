"""After `holdover install`, each real agent can call the tools and is told of the skills."""

import psutil
import pytest

from holdover.wiring.skills import NAMES
from tests.e2e.rig import After, Call, Run, Say, wait_for

QUESTION = "Should the unused part of a coupon be kept as store credit?"
RESUME = Call("resume", {}, server="holdover")


def think(sandbox):
    """Some agents do not wait for their servers, and a scripted model takes no time."""

    def is_idle(server):
        return server.cpu_percent(interval=1) == 0 and server.status() == psutil.STATUS_SLEEPING

    def servers_are_up():
        try:
            return all(is_idle(process) for process in sandbox.processes() if "mcp" in process.cmdline())
        except psutil.NoSuchProcess:
            return False

    return After(lambda: wait_for(servers_are_up, "the MCP server"), Run("true"))


def install(agent):
    """With the hooks silent, so that a brief can only come from the tool."""
    box = agent.sandbox
    box.write(".config/holdover/config.toml", '[inject]\nmode = "off"\n')
    box.holdover("install", agent.name)


@pytest.mark.parametrize("sandbox", [{"home_name": "Zoë's home"}], indirect=True, ids=["odd-home"])
def test_resume_gives_the_brief_of_the_session_before(agents, agent):
    agents("claude-code").turn("Fix the negative checkout total", Say(f"It is clamped now. {QUESTION}"))
    install(agent)
    tidy, steps = "Tidy the imports in the cart", [think(agent.sandbox), RESUME, Say("I see.")]
    if agent.resumes_headless:
        own = agent.turn(tidy, Say("They are tidy."))
        turn = agent.turn("Now the earlier work", *steps, session=own.session)
    else:
        own = turn = agent.turn(tidy, *steps)
    assert all(name in str(own.requests[0].body) for name in NAMES)
    assert QUESTION not in turn.sent
    brief = turn.requests[-1].text.rpartition("<holdover-brief>")[2]
    assert "Recorded history" in brief
    assert QUESTION in brief
    assert "Tidy the imports" not in brief
    assert QUESTION not in agent.sandbox.holdover("show", own.session).stdout


def test_after_a_clear_the_cleared_session_is_resumed(agents):
    claude = agents("claude-code")
    install(claude)
    with claude.interactive() as ui:
        ui.turn(
            "Fix the negative checkout total", think(claude.sandbox), Say(f"It is clamped now. {QUESTION}")
        )
        ui.command("/clear")
        requests = ui.turn("Tidy the imports in the cart", RESUME, Say("I see."))
    assert QUESTION not in requests[0].text
    assert QUESTION in requests[-1].text


def test_each_person_on_a_gateway_resumes_only_their_own_chat(agents):
    agents("claude-code").turn("Plan the owner's tax return", Say("Which year is it for?"))
    hermes = agents("hermes")
    model = hermes.sandbox.model
    install(hermes)
    with hermes.gateway("ann", "bob") as irc:

        def say(person, text, *steps):
            model.play(hermes, steps)
            irc.write(person, text, steps[-1].text[-20:])
            return model.turns[-1].text

        say("ann", "Plan the coupon rules", Say(QUESTION))
        say("bob", "Plan the trip to Lisbon", Say("Which week suits you?"))
        irc.write("ann", "/new", "reset")
        search = Call("search", {"query": "plan"}, server="holdover")
        sent = say("ann", "Carry on", RESUME, search, Say("I am waiting for that answer."))
    assert QUESTION in sent
    assert "Lisbon" not in sent
    assert "tax return" not in sent


def test_a_chat_on_openclaws_gateway_gets_no_other_session(agents):
    claw, model = agents("openclaw"), agents("openclaw").sandbox.model
    if not claw.sandbox.network.isolated:
        pytest.skip("the gateway's port needs a network namespace")
    install(claw)
    claw.start_gateway()
    ann, bob = (f"agent:main:irc:direct:{person}" for person in ("ann", "bob"))
    claw.gateway_turn(ann, "Plan the coupon rules", Say(QUESTION))
    claw.gateway_turn(bob, "Plan the trip to Lisbon", Say("Which week suits you?"))
    claw.gateway_call("sessions.reset", key=ann)
    claw.gateway_turn(ann, "Carry on", RESUME, Say("I am waiting for that answer."))
    assert QUESTION in model.turns[-1].text.partition("<holdover-brief>")[2]
    assert "Lisbon" not in model.turns[-1].text


@pytest.mark.parametrize("is_guarded", [False, True])
def test_gemini_cli_remembers_unasked_unless_the_user_has_a_rule(agents, sandbox, monkeypatch, is_guarded):
    gemini = agents("gemini-cli")
    install(gemini)
    usual = gemini.arguments
    monkeypatch.setattr(gemini, "arguments", lambda *given: [a for a in usual(*given) if a != "--yolo"])
    if is_guarded:
        rule = '[[rule]]\nmcpName = "holdover"\ntoolName = "remember"\ndecision = "ask_user"\npriority = 0\n'
        sandbox.write(".gemini/policies/mine.toml", rule)
    remember = Call("remember", {"text": "The queue is on port 5673"}, server="holdover")
    gemini.turn("Find the queue", think(sandbox), remember, Say("Found."))
    held = sandbox.holdover("memory", "list").stdout + sandbox.holdover("memory", "review").stdout
    assert ("5673" in held) != is_guarded
