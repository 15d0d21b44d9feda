"""`[keep] model` through the real agent programs."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.e2e.rig import Hang, Run, Say
from tests.support.transcripts import ClaudeSession

SUBTLE = "The accountants asked for whole cents."  # beyond the rules
ASKABLE = pytest.mark.parametrize(
    "agent", ["claude-code", "codex", "opencode", "opencode-2", "kilo", "pi"], indirect=True
)


@pytest.fixture
def keep(agent, sandbox):
    """Keeps a session while the model plays these steps, and returns the texts that were saved."""
    private = sandbox.write("private.txt", "PRIVATE-CONTENT")
    session = ClaudeSession(sandbox.home, sandbox.project)
    session.chat(f"{SUBTLE} From now on, always use uv, never pip. Look at @{private} later.")
    agent.kind_of = lambda request: "turn"  # a request without tools is no side call here

    def run(*steps, timeout="120s"):
        settings = f'[keep]\nmodel = {{ agent = "{agent.name}", timeout = "{timeout}" }}\n'
        sandbox.write(".config/holdover/config.toml", f"{settings}[inject]\nheadless = true\n")
        sandbox.model.play(agent, steps)
        kept = json.loads(sandbox.holdover("keep", "--session", session.id, "--json").stdout)
        texts = [memory["text"] for memory in kept["saved"] + kept["proposed"]]
        assert any("use uv" in text for text in texts), "the rules' result stands"
        return [text for text in texts if "use uv" not in text]

    sandbox.env["HOLDOVER_HOME"] = str(sandbox.home / ".config/holdover")
    return run


def answer(*quotes):
    return Say(json.dumps({"findings": [{"at": 1, "kind": "fact", "quote": quote} for quote in quotes]}))


@ASKABLE
def test_one_call_without_tools_hooks_or_a_record(agent, sandbox, keep):
    sandbox.holdover("install", agent.name)
    sandbox.holdover("memory", "add", "--global", "Staging runs on Fly.")
    assert keep(answer(SUBTLE, "The user loves tabs.")) == [SUBTLE]
    (request,) = sandbox.model.requests
    assert not request.body.get("tools")
    assert {"claude-code": "haiku", "codex": "luna"}.get(agent.name, "") in request.body["model"]
    assert "PRIVATE-CONTENT" not in request.text
    assert request.text.count("Staging runs on Fly.") == 1  # a hook would have added it again
    assert len(json.loads(sandbox.holdover("sessions", "--all", "--json").stdout)) == 1
    if agent.release == "opencode-2":  # it records every run, and Holdover has that one deleted
        with closing(sqlite3.connect(sandbox.home / ".local/share/opencode/opencode.db")) as db:
            assert db.execute("SELECT id FROM session_v2").fetchall() == []
        return
    files = (path for path in sandbox.home.rglob("*") if path.is_file())
    assert [path for path in files if b'"from": "person"' in path.read_bytes().replace(b"\\", b"")] == []


@ASKABLE
def test_a_model_that_calls_a_tool_and_rambles_changes_nothing(sandbox, keep):
    assert keep(Run(f"touch {sandbox.tmp}/ran"), Say("I could not say.")) == []
    assert sandbox.model.requests
    assert not (sandbox.tmp / "ran").exists()


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_a_slow_program_is_stopped(sandbox, keep):
    assert keep(Hang(), timeout="4s") == []
    assert "no answer within 4 s" in (sandbox.home / ".config/holdover/logs/keep-model.log").read_text()
    assert not [process for process in sandbox.processes() if "claude" in " ".join(process.cmdline())]
