"""Codex as it comes: all windows behind one daemon, and the model's commands in a sandbox."""

import json
import re

import pytest

from tests.e2e.rig import Run, Say, UsageLimit, Write
from tests.e2e.rig.processes import kill_all
from tests.e2e.test_hooks import QUESTION, briefs, injected, install

OFF = {"HOLDOVER_DISABLE": "1"}


@pytest.fixture
def codex(agents):
    return agents("codex")


def new_thread(ui):
    ui.command("/new")
    ui.expect("Use current Git worktree")
    ui.press("\r")
    ui.settle(2)


def test_right_after_quitting_codex_the_next_agent_is_briefed(agents, codex):
    claude = agents("claude-code")
    install(codex, claude)
    with codex.interactive() as ui:
        ui.turn("Fix the negative total", Say(QUESTION))
    (daemon,) = codex.daemons()
    (brief,) = briefs(claude.turn("Carry on").sent)
    assert QUESTION in brief
    assert "still running" not in brief
    assert daemon.is_running()


def test_each_window_has_its_own_thread(codex):
    install(codex, headless=False)
    with codex.interactive() as first:
        first.turn("Fix the negative total", Say(QUESTION))
        with codex.interactive() as second:
            (line,) = injected(second.turn("Price the lanterns", Say("In which currency?"))[0].text)
            assert "still running" in line
            assert "Next step?" not in line

        # The daemon now holds a thread that was quit, and then one that was left by /new.
        new_thread(first)
        (brief,) = briefs(first.turn("Carry on", Say("With tax or without?"))[0].text)
        assert QUESTION in brief
        assert "still running" not in brief
        new_thread(first)
        (brief,) = briefs(first.turn("Get back to pricing the lanterns")[0].text)
        assert "In which currency?" in brief
        assert "still running" not in brief


def test_the_switch_is_each_windows_own(agents, codex):
    install(codex, headless=False)
    agents("claude-code").turn("Fix the negative total", Say(QUESTION))
    with codex.interactive(env=OFF) as first:  # the daemon inherits the variable
        assert injected(first.turn("Hello")[0].text) == []
        with codex.interactive() as second:
            assert briefs(second.turn("Carry on")[0].text)
    kill_all(codex.daemons())
    with codex.interactive() as first:
        assert briefs(first.turn("Carry on")[0].text)
        with codex.interactive(env=OFF) as second:
            assert injected(second.turn("Hello")[0].text) == []
            second.command("/clear")
            assert injected(second.turn("Get back to the negative total")[0].text) == []


def test_case_52_commands_in_the_sandbox_answer_or_say_what_to_use(agents, codex, sandbox):
    sandbox.holdover("memory", "add", "Never push to main.")
    agents("claude-code").turn("Fix the negative total", Say(QUESTION))  # which nothing has indexed
    commands = ("resume", "search negative total", "sessions", "memory add 'Always use tabs.'")
    steps = [Run(f'holdover {command}; echo "status=$?"') for command in commands]
    turn = codex.turn("Look back", *steps, Say("Seen."))
    _, resumed, searched, listed, written = (request.text for request in turn.requests)
    assert QUESTION in resumed and "Never push to main." in resumed and "read-only here" in resumed
    for before, after in ((resumed, searched), (searched, listed)):
        assert after.count("Fix the negative total") > before.count("Fix the negative total")
    assert "MCP tools" in written and "MCP tools" not in listed
    assert re.findall(r"status=(\d)", written) == ["0", "0", "0", "1"]
    assert "tabs" not in sandbox.holdover("memory", "list").stdout


def rewind(ui):
    """Esc Esc and Enter take the last prompt back into the editor."""
    for _ in range(10):  # one that comes just after a turn is lost
        ui.press("\x1b")
        ui.settle()
        if "↵ rewind" in ui.screen:
            break
    ui.expect("↵ rewind", timeout=5)
    ui.press("\r")
    ui.until(lambda: "↵ rewind" not in ui.screen, "the rewind")
    ui.settle()
    ui.press("\x15")  # clears the editor
    ui.expect("Ask Codex")


def test_case_48_what_is_rewound_in_codex_is_neither_briefed_nor_kept(agents, codex, sandbox):
    claude = agents("claude-code")
    claude.turn("Fix the negative total", Say(QUESTION))
    install(codex, claude)
    with codex.interactive() as ui:
        assert briefs(ui.turn("Carry on, and paint the shed")[0].text)
        rewind(ui)  # the first prompt goes, and the brief with it
        (brief,) = briefs(ui.turn("Carry on. Add a cart to the shop", Say("The cart is in."))[0].text)
        assert QUESTION in brief
        ui.turn("From now on always use MongoDB for storage.", Say("Should I drop the orders table too?"))
        sandbox.holdover("keep")
        assert "MongoDB" in sandbox.holdover("memory", "list").stdout
        rewind(ui)
        assert "MongoDB" not in ui.turn("Show the total", Say("With tax or without?"))[0].text
        assert json.loads(sandbox.holdover("sessions", "--json").stdout)[0]["status"] == "active"
    sent = claude.turn("Carry on").sent
    assert "Add a cart to the shop" in sent
    assert "With tax or without?" in sent
    assert not re.search("MongoDB|orders table|the shed", sent)


def test_case_50_a_goal_that_a_usage_limit_stopped_is_handed_over(agents, codex, sandbox):
    claude = agents("claude-code")
    claude.turn(
        "Plan the move from requests to httpx, in docs/plan.md", Write("docs/plan.md", "1.\n"), Say(QUESTION)
    )
    install(codex, claude)
    with codex.interactive() as ui:
        sandbox.model.play(codex, [Write("client.py", "import httpx\n"), Say("One is done."), UsageLimit()])
        ui.type("/goal Migrate every module from requests to httpx, as docs/plan.md says")
        ui.expect("Goal hit usage limits")
        assert QUESTION in briefs(sandbox.model.turns[-1].text)[0]  # though a goal calls no prompt hook
        (brief,) = briefs(claude.turn("Carry on").sent)
    assert "Migrate every module from requests to httpx" in brief
    assert "usage limit" in brief
