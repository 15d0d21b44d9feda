"""Across a reset of a real agent: the warning, the return, the brief, and the notice."""

import json
import time

import pytest

from tests.e2e.rig import Run, Say, wait_for
from tests.e2e.test_hooks import briefs
from tests.support.listeners import Web

QUESTION = "Should the unused part of a coupon be kept as store credit?"
BOTH = ["Resetting in a moment", "Back online"]


@pytest.fixture
def web(sandbox):
    with Web(sandbox.network.listen()) as server:
        yield server


def install(agent, web, more=""):
    settings = (
        f'contacts.oncall = "{web.url("oncall")}"\n'
        f'flags.just_reset = {{ before.notify = ["oncall"], after.notify = ["oncall"] }}\n{more}'
    )
    agent.sandbox.write(".config/holdover/config.toml", settings)
    agent.sandbox.holdover("install", agent.name)


def heard(web, sandbox, expected):
    log = sandbox.home / ".local/share/holdover/logs/reset-handoff.log"
    wait_for(lambda: len(web.received) >= len(expected), "the messages", 90, log.read_text)
    wait_for(lambda: not log.parents[1].joinpath("outbox.waiting").exists(), "the outbox to empty")
    assert web.of("oncall") == expected


def test_a_reset_in_hermes_gateway_warns_and_announces_by_itself(agents, sandbox, web):
    hermes = agents("hermes")
    install(hermes, web, "reset.announce = true")
    with hermes.gateway("anita") as irc:
        sandbox.model.play(hermes, [Say(QUESTION)])
        irc.write("anita", "Fix the negative total", "store credit")
        assert web.received == []
        irc.write("anita", "/reset", "reset")
        heard(web, sandbox, BOTH)
        sandbox.model.play(hermes, [Say("Kept as credit.")])
        irc.write("anita", "Keep it as store credit", "Kept as credit")
        assert QUESTION in briefs(sandbox.model.turns[-1].text)[0]
        heard(web, sandbox, BOTH)


@pytest.mark.parametrize("agent", ["claude-code", "hermes"], indirect=True)
def test_holdover_reset_then_the_agents_own_command(agent, sandbox, web):
    install(agent, web)
    with agent.interactive() as ui:
        requests = ui.turn("Fix the negative total, then get ready", Run("holdover reset"), Say(QUESTION))
        command = requests[-1].text.rpartition("type this into the agent: ")[2][:6]
        assert command in ("/clear", "/reset")
        heard(web, sandbox, BOTH[:1])
        assert json.loads(sandbox.holdover("flag", "list", "--json").stdout)[0]["agent"] == agent.name
        ui.command(command)
        heard(web, sandbox, BOTH)
        assert QUESTION in briefs(ui.turn("Keep it as store credit")[0].text)[0]
    heard(web, sandbox, BOTH)


def test_the_notice_reaches_a_real_agent_and_not_the_user(agents, sandbox, web):
    claude = agents("claude-code")
    tell = ["sh", "-c", 'cd "$HOLDOVER_CWD" && claude -p --resume "$HOLDOVER_SESSION"']
    install(claude, web)
    sandbox.holdover("memory", "add", "The staging database is on port 5544")
    with claude.interactive() as ui:
        ui.turn("Fix the negative total", Say(QUESTION))
    (session,) = json.loads(sandbox.holdover("sessions", "--json").stdout)
    soon = time.strftime("%H:%M", time.gmtime(time.time() + 1800))
    install(claude, web, f'reset = {{ daily = "{soon}", warn = "1h", notice_command = {json.dumps(tell)} }}')
    sandbox.model.play(
        claude, [Run("holdover memory add 'Totals are clamped at zero'"), Say("PRIVATE REPLY")]
    )
    before = len(sandbox.model.turns)
    done = sandbox.holdover("tick")
    notice = sandbox.model.turns[before].last_user_text
    assert "about to be reset" in notice
    assert "port 5544" in notice
    assert not sandbox.model.unplayed
    assert "Totals are clamped" in sandbox.holdover("memory", "list").stdout
    assert session["short_id"] in done.stdout
    log = (sandbox.home / ".local/share/holdover/logs/reset-handoff.log").read_text()
    assert "PRIVATE REPLY" not in done.stdout + done.stderr + log
    assert web.received == []
    assert sandbox.holdover("tick").stdout == ""
