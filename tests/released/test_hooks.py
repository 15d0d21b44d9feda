"""Hooks that 0.2.0 wired still brief, before `install` is run again."""

import json
import subprocess

import pytest

from tests.support import released


@pytest.mark.parametrize(
    ("agent", "file"), [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_a_start_gets_the_whole_brief(home, project, tmp_path, agent, file):
    assert home.run("install", agent, env=released.unpack(tmp_path / "released")).returncode == 0
    home.claude(project).chat("Fix the total", "It is clamped. Should I round up?")
    (group,) = json.loads((home.path / file).read_text())["hooks"]["SessionStart"]
    payload = {
        "hook_event_name": "SessionStart",
        "source": "startup",
        "session_id": "new",
        "cwd": str(project),
    }
    done = subprocess.run(
        ["sh", "-c", group["hooks"][0]["command"]],
        input=json.dumps(payload),
        env=home.env,
        capture_output=True,
        text=True,
        check=True,
    )
    told = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert "Should I round up?" in told and "Next step?" in told
