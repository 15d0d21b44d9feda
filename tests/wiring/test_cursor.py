"""Cursor's settings, in their published forms."""

import pytest

from tests.wiring.settings import install, load, snapshot, uninstall, write
from tests.wiring.test_server_and_skills import health

HOOKS, CLI = ".cursor/hooks.json", ".config/cursor/cli-config.json"


def test_its_hooks_follow_the_users_own_and_leave_no_trace(home):
    mine = {"command": "./audit.sh"}
    write(home, HOOKS, {"version": 1, "hooks": {"sessionStart": [mine]}})
    write(home, CLI, {"version": 1, "permissions": {"allow": ["Shell(ls)"], "deny": []}})
    before = snapshot(home)
    install(home, "cursor")
    first, ours = load(home, HOOKS)["hooks"]["sessionStart"]
    assert first == mine and "hook cursor" in ours["command"]
    assert "Mcp(holdover:note)" in load(home, CLI)["permissions"]["allow"]
    assert (health(home, "cursor").hook, health(home, "cursor").problems) == ("current", [])
    uninstall(home)
    assert snapshot(home) == before


@pytest.mark.parametrize("text", ['{"version": 1}', '{"version": 1, "hooks": {}}', "{}"])
def test_a_file_with_no_hooks_gets_its_bytes_back(home, text):
    write(home, HOOKS, text)
    install(home, "cursor")
    assert load(home, HOOKS)["version"] == 1
    uninstall(home)
    assert (home.path / HOOKS).read_text() == text
