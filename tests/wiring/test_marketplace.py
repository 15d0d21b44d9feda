"""The plugin for Claude Code and Codex, and Claude Code's managed settings."""

import asyncio
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from holdover.agents import memory_files
from holdover.mcp import McpServer
from tests.wiring.settings import CLAUDE, CODEX, install, write
from tests.wiring.test_prompts import approve, prompted, start, without_prompt_hook
from tests.wiring.test_server_and_skills import health

ROOT = Path(__file__).parents[2]
ENABLED = {"enabledPlugins": {"holdover@holdover": True}}
MANAGED = "managed/managed-settings.json"
STRICT = "strictPluginOnlyCustomization"
LABELS = ("session_start", "user_prompt_submit", "pre_compact", "session_end")
posix = pytest.mark.skipif(sys.platform == "win32", reason="the plugin needs sh")


def run_hook(home, event="SessionStart", source="startup", **env):
    """The plugin's own command for an event. Returns what it printed."""
    hooks = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"]
    done = subprocess.run(
        ["/bin/sh", "-c", hooks[event][0]["hooks"][0]["command"]],
        input=json.dumps({"hook_event_name": event, "source": source}),
        env=home.env | {"PATH": "/usr/bin:/bin", "CLAUDE_PLUGIN_ROOT": str(ROOT / "plugin")} | env,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stderr == ""
    return done.stdout


def stand_in(home, folder, script):
    path = home.folder(folder) / "holdover"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def codex_plugin(home, **contents):
    """Switched on, with an approval for each label, of that content."""
    text = '[plugins."holdover@holdover"]\nenabled = true\n'
    for label, content in contents.items():
        text += f'[hooks.state."holdover@holdover:hooks/hooks.json:{label}:0:0"]\n'
        text += f'trusted_hash = "sha256:1"\ntrusted_content_hash = "{content}"\n'
    write(home, ".codex/config.toml", text)


def test_the_plugins_version_hooks_and_skills_are_the_packages():
    for path, text in runpy.run_path(str(ROOT / "scripts/plugin"))["files"]().items():
        assert (ROOT / path).read_text(encoding="utf-8") == text, "run `uv run scripts/plugin`"


@posix
def test_without_the_program_the_user_gets_one_line_at_a_start(home):
    ((key, line),) = json.loads(run_hook(home)).items()
    assert key == "systemMessage" and "cannot find" in line and "`uv tool install .`" in line
    assert run_hook(home, source="compact") == run_hook(home, "UserPromptSubmit") == ""
    stand_in(home, ".local/bin", "echo Traceback >&2; exit 2")
    assert "does not start" in run_hook(home)


@posix
def test_it_finds_the_program_off_the_path_and_names_the_agent(home):
    stand_in(home, "tools", 'echo "$HOLDOVER_PLUGIN $*"')
    tools = str(home.path / "tools")
    assert run_hook(home, UV_TOOL_BIN_DIR=tools, PLUGIN_ROOT="/another") == "1 hook claude-code\n"
    assert run_hook(home, PIPX_BIN_DIR=tools, PLUGIN_ROOT=str(ROOT / "plugin")) == "1 hook codex\n"


def test_in_claude_code_it_stands_back_only_for_a_hook_that_will_run(home):
    home.env["HOLDOVER_PLUGIN"] = "1"
    assert start(home, "claude-code").prompts_follow
    install(home, "claude-code")
    without_prompt_hook(home, CLAUDE)
    assert start(home, "claude-code") is None
    assert prompted(home, "claude-code", "Go on")
    write(home, MANAGED, {STRICT: ["hooks"]})
    assert start(home, "claude-code")
    write(home, MANAGED, {})
    gone = {"type": "command", "command": f"{home.path.as_posix()}/gone/holdover hook claude-code"}
    write(home, CLAUDE, {"hooks": {"SessionStart": [{"hooks": [gone]}]}})
    assert start(home, "claude-code")


def test_the_plugins_server_has_no_tools_beside_the_installed_one(home):
    def has_tools(**env):
        with home.library(**env) as holdover:
            return bool(asyncio.run(McpServer(holdover, agent="claude-code").sdk.list_tools()))

    assert has_tools(HOLDOVER_PLUGIN="1")
    install(home, "claude-code")
    assert has_tools() and not has_tools(HOLDOVER_PLUGIN="1")


def test_in_codex_it_stands_back_only_for_an_approved_hook(home):
    home.env["HOLDOVER_PLUGIN"] = "1"
    install(home, "codex")
    assert start(home, "codex")
    approve(home, "session_start")
    assert start(home, "codex") is None
    assert prompted(home, "codex", "Go on")


def test_in_codex_a_start_and_doctor_go_by_the_plugins_approvals(home):
    home.env["HOLDOVER_PLUGIN"] = "1"
    codex_plugin(home, **dict.fromkeys(LABELS, "new"))
    assert start(home, "codex").prompts_follow
    found = health(home, "codex")
    assert (found.hook, found.mcp, found.trusted, found.problems) == ("plugin", "plugin", True, [])
    assert "from the plugin" in home.run("doctor").stdout
    codex_plugin(home, session_start="new", user_prompt_submit="old")
    assert not start(home, "codex").prompts_follow
    assert health(home, "codex").trusted is False
    assert not (home.path / CODEX).exists()


def test_a_plugin_that_is_switched_off_is_no_wiring(home):
    write(home, CLAUDE, {"enabledPlugins": {"holdover@holdover": False}})
    assert health(home, "claude-code").hook == "missing"


@pytest.mark.parametrize(
    ("managed", "own", "named"),
    [
        ({"disableAllHooks": True}, ENABLED, ["disableAllHooks"]),
        ({"allowManagedHooksOnly": True}, {}, ["allowManagedHooksOnly"]),
        ({"allowManagedHooksOnly": True}, ENABLED, ["allowManagedHooksOnly"]),
        ({"allowManagedHooksOnly": True} | ENABLED, {}, []),
        ({STRICT: True}, {}, [STRICT] * 3),
        ({STRICT: ["agents", "mcp"]}, {}, [STRICT]),
        ({STRICT: True}, ENABLED, []),
    ],
)
def test_doctor_names_the_managed_setting_that_is_in_the_way(home, managed, own, named):
    write(home, CLAUDE, own)
    install(home, "claude-code")
    write(home, MANAGED, dict.fromkeys(managed, False))
    write(home, "managed/managed-settings.d/10-policy.json", managed)
    problems = [each.problem for each in health(home, "claude-code").problems]
    assert [problem.split()[0] for problem in problems] == named
    assert all("10-policy.json" in problem for problem in problems)


def test_claude_codes_memory_is_found_where_its_settings_put_it(home):
    project = home.folder("shop")

    def found():
        return [Path(path).parent.name for path in memory_files.paths(home.env, str(project), str(project))]

    for folder in ("mine", "local", "shared", "firm"):
        write(home, f"{folder}/MEMORY.md", "Use uv.")
    for settings, folder, wins in [
        (CLAUDE, "mine", "mine"),
        ("shop/.claude/settings.json", "shared", "mine"),
        ("shop/.claude/settings.local.json", "local", "local"),
        (MANAGED, "firm", "firm"),
    ]:
        write(home, settings, {"autoMemoryDirectory": f"~/{folder}"})
        assert found() == [wins]
