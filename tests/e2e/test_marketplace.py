"""The plugin, installed from a copy of this repository into the real Claude Code and Codex."""

import re
import shutil
from pathlib import Path

from tests.e2e.rig import Say
from tests.e2e.test_hooks import QUESTION, briefs, each, injected, install
from tests.e2e.test_install import health
from tests.e2e.test_mcp import RESUME, think

ROOT = Path(__file__).parents[2]


@each
def test_the_plugin_briefs_once_alone_and_beside_install(agent, sandbox):
    clone = sandbox.root / "a clone"
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / folder, clone / folder)
    sandbox.write(".config/holdover/config.toml", "[inject]\nheadless = true\n")
    sandbox.run(agent.program, "plugin", "marketplace", "add", clone)
    sandbox.run(agent.program, "plugin", "add" if agent.name == "codex" else "install", "holdover@holdover")
    if agent.name == "codex":
        agent.trust_hooks()
    agent.turn("Fix the negative checkout total", Say(f"It is clamped. {QUESTION}"))

    def is_briefed_once(sent):
        at_the_start, brief = injected(sent)  # the start knew that the prompt's hook would follow
        return briefs(sent) == [brief] and QUESTION in brief and QUESTION in at_the_start

    again = Say(f"I still need to know. {QUESTION}")
    if agent.name == "codex":
        alone = agent.turn("Carry on with the checkout", think(sandbox), RESUME, again)
        assert alone.requests[-1].text.count("Recorded history") > alone.sent.count("Recorded history")
    else:
        alone = agent.turn("Carry on with the checkout", again)
        assert re.search(r"plugin:holdover:holdover.* Connected", sandbox.run("claude", "mcp", "list").stdout)
    assert is_briefed_once(alone.sent)
    assert "holdover:handoff" in alone.sent and "holdover:prepare-for-reset" in alone.sent
    found = health(agent)
    assert (found["hook"], found["problems"]) == ("plugin", [])

    install(agent)
    sandbox.holdover("flag", "set", "just_reset", "--next", "Rebuild the coupon index")
    beside = agent.turn("Carry on with the checkout")
    assert is_briefed_once(beside.sent)
    assert beside.sent.count("Flag just_reset") == 1
