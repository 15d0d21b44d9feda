"""Settings that one person shares between machines."""

import json

import pytest

from holdover.wiring.program import program
from tests.wiring.settings import CLAUDE, install, load, snapshot, uninstall, write

HOOKS = {
    "claude-code": CLAUDE,
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "copilot-cli": ".copilot/hooks/holdover.json",
    "kimi-code": ".kimi-code/config.toml",
}
SHARED = '"$HOME/.local/bin/holdover"'


def reword(home, name, words, count=-1):
    """JSON and TOML escape a quote alike."""
    text = (home.path / name).read_text(encoding="utf-8")
    assert program()[0] in text
    write(home, name, text.replace(program()[0], json.dumps(words)[1:-1], count))


@pytest.mark.parametrize("count", [1, -1], ids=["one event", "all"])
@pytest.mark.parametrize("agent", HOOKS)
def test_case_76_install_leaves_a_command_that_goes_through_home(home, agent, count):
    install(home, agent)
    reword(home, HOOKS[agent], SHARED, count)
    before = snapshot(home)
    assert install(home, agent)[0].error is None
    assert snapshot(home) == before
    with home.library() as holdover:
        assert [each.hook for each in holdover.doctor().agents if each.agent == agent] == ["current"]
    uninstall(home, agent)
    assert not any(b"holdover" in content for content in snapshot(home).values() if content)


@pytest.mark.parametrize("words", [SHARED, "${HOME}/bin/holdover", "~/.local/bin/holdover", "holdover"])
def test_case_76_a_missing_event_gets_the_users_command(home, words):
    line = f"{words} hook claude-code"
    write(home, CLAUDE, {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": line}]}]}})
    install(home, "claude-code")
    events = load(home, CLAUDE)["hooks"]
    assert len(events) > 1
    assert [[hook["command"] for hook in group["hooks"]] for (group,) in events.values()] == [[line]] * len(
        events
    )


def test_case_76_a_machine_that_lacks_that_program_is_told(home):
    install(home, "claude-code")
    reword(home, CLAUDE, SHARED)
    assert "runs $HOME/.local/bin/holdover, which is not on this machine" in home.run("doctor").stdout
    assert "not on this machine" in "".join(install(home, "claude-code")[0].steps)
    (home.folder(".local/bin") / "holdover").symlink_to(program()[0])
    assert home.run("doctor").returncode == 0


def test_case_76_so_it_is_with_the_mcp_server(home):
    install(home, "claude-code")
    reword(home, ".claude.json", "${HOME}/.local/bin/holdover")
    before = snapshot(home)
    install(home, "claude-code")
    assert snapshot(home) == before
