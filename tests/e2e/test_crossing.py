"""An open question crosses between Claude Code and every other real agent, each on its default settings."""

import pytest

from tests.e2e.rig import AGENTS, Say, Write
from tests.e2e.test_hooks import QUESTION, briefs, install

# test_hooks.py has these two, in more detail.
OTHERS = [name for name in AGENTS if name not in ("claude-code", "codex")]
TOLD = [name for name in OTHERS if AGENTS[name].is_told]
WORK = (Write("cart.py", "total = 0\n"), Say(f"It is clamped. {QUESTION}"))


@pytest.mark.parametrize("agent", OTHERS, indirect=True)
def test_its_question_reaches_claude_code(agents, agent):
    claude = agents("claude-code")
    install(agent, claude)
    agent.turn("Fix the negative checkout total", *WORK)
    (brief,) = briefs(claude.turn("Carry on with the checkout").sent)
    assert QUESTION in brief and "cart.py" in brief


@pytest.mark.parametrize("agent", TOLD, indirect=True)
def test_claude_codes_question_reaches_it(agents, agent):
    claude = agents("claude-code")
    install(agent, claude)
    claude.turn("Fix the negative checkout total", *WORK)
    (brief,) = briefs(agent.turn("Carry on with the checkout").sent)
    assert QUESTION in brief and "cart.py" in brief
