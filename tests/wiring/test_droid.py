"""Droid takes hooks from one file only, so ours must join the user's where they are."""

import pytest

from holdover import agents
from holdover.agents import hooks
from holdover.agents.droid import hook
from tests.wiring.settings import install, load, snapshot, uninstall, write
from tests.wiring.test_server_and_skills import health

MINE = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}
SETTINGS, HOOKS = ".factory/settings.json", ".factory/hooks.json"


@pytest.mark.parametrize("name", [SETTINGS, HOOKS, ".factory/hooks/hooks.json"])
def test_the_users_hooks_stay_in_force(home, name):
    write(home, name, {"hooks": MINE} if name == SETTINGS else MINE)
    before = snapshot(home)
    install(home)
    events = load(home, name)["hooks"] if name == SETTINGS else load(home, name)
    mine, ours = events["SessionStart"]
    assert [mine] == MINE["SessionStart"] and "hook droid" in ours["hooks"][0]["command"]
    assert (home.path / HOOKS).exists() == (name == HOOKS)
    uninstall(home)
    assert snapshot(home) == before


def test_a_later_hooks_file_is_noticed_and_our_hooks_move(home):
    write(home, SETTINGS, {"model": "mine"})
    install(home)
    write(home, HOOKS, MINE | {"hooksDisabled": True})
    found = health(home, "droid")
    assert found.hook == "outdated"
    assert any("hooksDisabled" in each.problem for each in found.problems)
    install(home)
    assert load(home, SETTINGS) == {"model": "mine"}
    assert len(load(home, HOOKS)["SessionStart"]) == 2


@pytest.mark.parametrize(
    ("arguments", "is_script"),
    [(["exec", "Fix it"], True), (["exec", "--input-format", "stream-jsonrpc"], False), ([], False)],
)
def test_a_start_waits_for_no_prompt_and_knows_a_script(home, monkeypatch, arguments, is_script):
    home.folder(".factory")
    install(home)
    monkeypatch.setattr(hook, "caller", lambda _: hooks.Caller(1, arguments))
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "new"}
    moment = agents.wire("droid").moment(payload, home.env, str(home.data))
    assert (moment.headless, moment.prompts_follow) == (is_script, False)
