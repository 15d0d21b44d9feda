"""`install` registers the MCP server and puts the skills in place."""

import json
import tomllib

import pytest
from ruamel.yaml import YAML

from holdover import agents
from holdover.agents.setup import MARK
from holdover.wiring import skills
from tests.wiring.settings import install, load, snapshot, uninstall, write

TOML, HANDOFF = ".codex/config.toml", ".agents/skills/handoff/SKILL.md"


def health(home, agent):
    with home.library() as holdover:
        return next(each for each in holdover.doctor().agents if each.agent == agent)


def registered(home):
    return tomllib.loads((home.path / TOML).read_text(encoding="utf-8-sig"))["mcp_servers"]


def test_every_agent_gets_both(furnished):
    install(furnished)
    for name in agents.PACKAGES:
        found = health(furnished, name)
        assert (found.mcp, found.skills) == ("current", dict.fromkeys(skills.NAMES, "current"))
    assert (furnished.path / ".hermes/profiles/work/skills/handoff/SKILL.md").is_file()


@pytest.mark.parametrize("name", skills.NAMES)
def test_a_skill_is_in_the_agent_skills_format(home, name):
    text = skills.files("pi", home.env)[name][0].content
    about = YAML(typ="safe").load(text.split("---\n")[1])
    assert (about["name"], len(about["description"]) <= 1024, MARK in text) == (name, True, True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        'model = "SECRET"',
        '\ufeffmodel = "x"\r\n\r\n[tui]\r\nx = nan\r\n',
        '[mcp_servers]\n\n[mcp_servers.other]\ncommand = "SECRET"  # mine\n\n# last words\n',
        'rows = [\n  ["a"],\n  [1]\n]\n[[hooks.Stop]]\n[projects."/a b"]\nwhen = 2026-01-02\n',
    ],
)
def test_codexs_toml_comes_back_to_the_byte(home, text):
    write(home, TOML, text)
    before = snapshot(home)
    assert install(home)[0].error is None
    assert registered(home)["holdover"]["args"][-3:] == ["mcp", "--agent", "codex"]
    assert (home.path / TOML).read_bytes().startswith(text.encode())
    assert b"SECRET" not in home.stored_bytes()
    uninstall(home)
    assert snapshot(home) == before


def test_an_entry_is_updated_in_place_and_what_follows_it_stays(home):
    after = '\n# about the next\n[mcp_servers.next]\ncommand = "x"\n'
    old = 'command = "/old/holdover"\nargs = ["mcp", "--agent", "codex"]\ntool_timeout_sec = 5\n'
    write(home, TOML, f"[mcp_servers.holdover]\n{old}{after}")
    assert health(home, "codex").mcp == "outdated"
    install(home, "codex", CLAUDE_CONFIG_DIR="/elsewhere")
    ours = registered(home)["holdover"]
    assert (ours["command"] != "/old/holdover", ours["tool_timeout_sec"]) == (True, 5)
    assert ours["env"] == {"CLAUDE_CONFIG_DIR": "/elsewhere", "HOLDOVER_HOME": str(home.data)}
    install(home, "codex", HOLDOVER_HOME="")
    assert registered(home)["holdover"]["env"] == {"CLAUDE_CONFIG_DIR": "/elsewhere"}
    uninstall(home)
    assert (home.path / TOML).read_text() == after


@pytest.mark.parametrize("text", ['mcp_servers = { other = { command = "SECRET" } }\n', "SECRET = \n"])
def test_toml_that_cannot_take_the_entry_is_left_alone(home, text):
    write(home, TOML, text)
    before = snapshot(home)
    error = install(home)[0].error
    assert "config.toml" in error
    assert "SECRET" not in error
    assert snapshot(home) == before


def test_a_large_file_of_state_comes_back_to_the_byte(home):
    projects = {f"/code/{number}": {"mcpServers": {}, "cost": number} for number in range(2000)}
    write(home, ".claude.json", {"projects": projects, "mcpServers": {}, "theme": "dark"})
    home.folder(".claude")
    before = snapshot(home)
    install(home)
    assert load(home, ".claude.json")["mcpServers"]["holdover"]["type"] == "stdio"
    uninstall(home)
    assert snapshot(home) == before


def test_opencodes_jsonc_is_used_if_that_is_the_file(home):
    path = write(home, ".config/opencode/opencode.jsonc", "{\n  // mine\n}\n")
    install(home)
    assert '"holdover"' in path.read_text()
    write(home, ".config/opencode/opencode.json", "{}")
    uninstall(home)
    assert path.read_text() == "{\n  // mine\n}\n"


@pytest.mark.parametrize("content", [b"---\nname: handoff\n---\nMine, and not holdover's.", b"\xff\xfe"])
def test_the_users_own_skill_and_server_are_kept(home, content):
    write(home, HANDOFF, content)
    server = write(home, ".pi/agent/mcp.json", {"mcpServers": {"holdover": {"url": "http://localhost/mcp"}}})
    before, text = snapshot(home), server.read_text()
    (done,) = install(home)
    assert (done.error, len(done.steps)) == (None, 2)
    assert ((home.path / HANDOFF).read_bytes(), server.read_text()) == (content, text)
    found = health(home, "pi")
    assert (found.mcp, found.skills) == ("yours", {"handoff": "yours", "prepare-for-reset": "current"})
    assert (found.problems, len(found.notes)) == ([], 2)
    uninstall(home)
    assert snapshot(home) == before


def test_a_shared_skill_goes_with_the_last_agent_that_reads_it(home):
    install(home, "codex", "pi")
    with home.library() as holdover:
        assert json.dumps(holdover.uninstall(dry_run=True).to_dict()).count("handoff") == 1
    uninstall(home, "codex")
    assert health(home, "pi").skills["handoff"] == "current"
    uninstall(home, "pi")
    assert not (home.path / ".agents").exists()


def test_doctor_names_what_is_missing_or_old_and_install_mends_it(home):
    install(home, "pi")
    (home.path / ".pi/agent/mcp.json").unlink()
    write(home, HANDOFF, f"An earlier release's. {MARK}")
    done = home.run("doctor")
    assert done.returncode == 1
    assert "the MCP server is not installed" in done.stdout
    assert "the handoff skill is out of date" in done.stdout
    install(home)
    assert home.run("doctor").returncode == 0
