"""`install` allows the reading tools, `note` and `remember`, and `uninstall` takes just that back."""

import asyncio
import shutil
import tomllib

import pytest

from holdover import McpServer
from tests.wiring.settings import CLAUDE, install, load, snapshot, uninstall, write

POLICY = ".gemini/policies/zz-holdover.toml"
RESUME, NOTE, REMEMBER = (f"mcp__holdover__{tool}" for tool in ("resume", "note", "remember"))


def allowed(home):
    return load(home, CLAUDE).get("permissions", {}).get("allow", [])


def problems(home, agent):
    with home.library() as holdover:
        health = next(each for each in holdover.doctor().agents if each.agent == agent)
    return [each.problem for each in health.problems]


def test_the_reading_tools_note_and_remember_are_allowed_and_no_others(home):
    with home.library() as holdover:
        tools = asyncio.run(McpServer(holdover).sdk.list_tools())
    wanted = {tool.name for tool in tools if tool.annotations.read_only_hint} | {"note", "remember"}
    for report in install(home, "claude-code", "gemini-cli"):
        assert set(report.allowed) == wanted
    assert set(allowed(home)) == {f"mcp__holdover__{name}" for name in wanted}
    rules = tomllib.loads((home.path / POLICY).read_text(encoding="utf-8"))["rule"]
    assert {(rule["mcpName"], rule["toolName"]) for rule in rules} == {("holdover", name) for name in wanted}


def test_install_says_what_it_allows(home):
    said = home.run("install", "claude-code").stdout
    assert "allowed without asking" in said
    assert "note, remember" in said


@pytest.mark.parametrize("own", [[], ["Bash"], [RESUME, "Bash"], ["mcp__holdover"]])
def test_the_users_own_allow_rules_outlast_uninstall(home, own):
    write(home, CLAUDE, {"permissions": {"allow": own}})
    before = snapshot(home)
    assert uninstall(home, "claude-code")[0].files == []
    install(home, "claude-code")
    assert install(home, "claude-code")[0].files == []
    assert allowed(home)[: len(own)] == own
    assert allowed(home).count(RESUME) == 1
    uninstall(home, "claude-code")
    assert snapshot(home) == before


def test_uninstall_needs_no_record_of_the_install(home):
    write(home, CLAUDE, {"permissions": {"allow": ["Bash"]}})
    install(home, "claude-code")
    shutil.rmtree(home.data / "receipts")
    uninstall(home, "claude-code")
    assert allowed(home) == ["Bash"]


@pytest.mark.parametrize("kind", ["ask", "deny"])
@pytest.mark.parametrize(
    ("rule", "covers_note"), [(REMEMBER, False), ("mcp__holdover", True), ("mcp__holdover__*", True)]
)
def test_what_the_user_guards_is_not_allowed(home, kind, rule, covers_note):
    write(home, CLAUDE, {"permissions": {kind: [rule]}})
    (report,) = install(home, "claude-code")
    assert "remember" not in report.allowed
    assert REMEMBER not in allowed(home)
    assert (NOTE not in allowed(home)) == covers_note
    assert load(home, CLAUDE)["permissions"][kind] == [rule]
    assert problems(home, "claude-code") == []


def test_a_server_of_the_users_own_gets_no_permission(home):
    write(home, ".claude.json", {"mcpServers": {"holdover": {"command": "mine"}}})
    assert install(home, "claude-code")[0].allowed == []
    assert allowed(home) == []
    assert problems(home, "claude-code") == []


def test_doctor_notices_a_wiring_without_permissions(home):
    install(home, "claude-code", "gemini-cli")
    write(home, CLAUDE, {"hooks": load(home, CLAUDE)["hooks"]})
    (home.path / POLICY).unlink()
    for agent in ("claude-code", "gemini-cli"):
        assert ["must ask" in problem for problem in problems(home, agent)] == [True]
        install(home, agent)
        assert problems(home, agent) == []


def test_an_allow_list_of_the_wrong_type_is_named(home):
    write(home, CLAUDE, {"permissions": {"allow": "Bash"}})
    assert "permissions.allow must be a list" in install(home, "claude-code")[0].error
