"""The hook between real agents: after a compaction, a native resume, a kill, and from one to the other."""

import html
import re

import pytest

from tests.e2e.rig import Run, Say, Write
from tests.e2e.rig.waiting import wait_for
from tests.support.advice import without_advice

QUESTION = "Should the unused part of a coupon be kept as store credit?"
BOTH = ["claude-code", "codex"]
each = pytest.mark.parametrize("agent", BOTH, indirect=True)
each_way = pytest.mark.parametrize(("one", "other"), [BOTH, BOTH[::-1]])


def install(*drivers, headless=True):
    box = drivers[0].sandbox
    box.write(".config/holdover/config.toml", f"[inject]\nheadless = {str(headless).lower()}\n")
    box.holdover("install", *(driver.name for driver in drivers))
    for driver in drivers:
        if driver.name == "codex":
            driver.trust_hooks()


def injected(sent):
    """Each text that Holdover has given the model, with its tags, but for the advice on `remember`."""
    return re.findall(r"(?s)<holdover-brief>.*?</holdover-brief>", without_advice(html.unescape(sent)))


def briefs(sent):
    return [text for text in injected(sent) if "Next step?" in text]


@each_way
def test_a_question_crosses_over_and_its_answer_comes_back(agents, sandbox, one, other):
    one, other = agents(one), agents(other)
    install(one, other)
    one.turn("Fix the negative total", Write("cart.py", "total = 0\n"), Say(f"Clamped. {QUESTION}"))
    second = other.turn("Keep it as store credit", Say("Kept. Should the credit expire?"))
    at_the_start, brief = injected(second.sent)
    assert QUESTION in at_the_start
    assert len(at_the_start) <= 600
    assert briefs(second.sent) == [brief]
    assert QUESTION in brief
    assert "cart.py" in brief
    (brief,) = briefs(one.turn("Carry on").sent)
    assert "Should the credit expire?" in brief
    assert "Recorded history" not in sandbox.holdover("show", second.session).stdout
    wait_for(lambda: not sandbox.processes(), "the detached sync to end")


@each_way
def test_after_a_kill(agents, one, other):
    one, other = agents(one), agents(other)
    install(one, other)
    one.kill_in_tool("Migrate the ledger", Write("migrate.py", "pass\n"))
    (brief,) = briefs(other.turn("Carry on").sent)
    assert "Migrate the ledger" in brief
    assert "migrate.py" in brief
    assert "has no recorded result" in brief


@each
def test_after_a_compaction(agent, sandbox):
    install(agent)
    steps = [Write("orders.py", "pass\n"), Run("seq 400"), Say("Paged.", tokens=990_000)]
    session = agent.turn("Page the orders. Never touch the schema.", *steps).session
    sent = agent.turn("Go on", session=session).sent
    assert sandbox.model.summary in sent
    (brief,) = briefs(sent)
    assert "Never touch the schema" in brief
    assert "orders.py" in brief
    assert "still running" not in brief


@each
def test_a_native_resume_is_told_only_what_changed(agent, sandbox):
    install(agent)
    session = agent.turn("Fix the total", Write("cart.py", "total = 0\n"), Say(QUESTION)).session
    assert injected(agent.turn("One moment", session=session).sent) == []
    (sandbox.project / "cart.py").unlink()
    (changes,) = injected(agent.turn("Go on", session=session).sent)
    assert "cart.py" in changes
    assert QUESTION not in changes


@pytest.mark.parametrize("agent", ["gemini-cli"], indirect=True)
def test_a_scripted_gemini_run_is_briefed_only_if_configured_and_keeps_its_prompt(agent):
    install(agent, headless=False)
    agent.turn("Fix the negative total", Say(QUESTION))
    assert QUESTION not in agent.turn("hi", Say("Hello!")).sent
    install(agent)
    second = agent.turn("Carry on with the checkout")
    assert QUESTION in second.sent
    assert "Carry on with the checkout" in agent.turn("And then", session=second.session).sent
