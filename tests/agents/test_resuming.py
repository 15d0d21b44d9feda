"""Going on with a session whose agent has several stores, or does not hold it."""

import json
import sys
from contextlib import closing

import pytest

from tests.agents.test_hermes import ADDED, OLD_SCHEMA, State
from tests.wiring.settings import write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are POSIX scripts")


def arguments(home, agent, program, session):
    (home.folder("bin") / program).touch(0o755)
    with home.library(PATH=str(home.path / "bin")) as holdover:
        holdover.sync()
        return holdover.launch_command(agent, holdover.resume(session=session, cwd=home.path)).argv[1:]


def hermes_session(home, folder, name):
    state = State(home.folder(folder), OLD_SCHEMA + ADDED)
    with closing(state.db):
        state.start(name, cwd=str(home.path))
        state.turn("Fix the cart total", "pytest")


def test_a_transcript_from_elsewhere_is_handed_over_as_a_brief(home, project):
    session = home.claude(project).chat("Fix the total", "Should I round up?")
    copy = home.folder("downloads") / session.path.name
    copy.write_bytes(session.path.read_bytes())
    home.sync(copy)
    assert arguments(home, "claude-code", "claude", session.id) == ["--resume", session.id]
    session.path.unlink()
    assert "Should I round up?" in arguments(home, "claude-code", "claude", session.id)[0]


def test_hermes_is_told_the_sessions_profile(home):
    hermes_session(home, ".hermes", "main1")
    assert arguments(home, "hermes", "hermes", "main1") == ["--resume", "main1"]
    hermes_session(home, ".hermes/profiles/work", "work1")
    assert arguments(home, "hermes", "hermes", "work1") == ["--profile", "work", "--resume", "work1"]
    assert arguments(home, "hermes", "hermes", "main1") == ["--profile", "default", "--resume", "main1"]


def test_a_damaged_database_does_not_stop_a_command_that_hermes_runs(home, project):
    session = home.claude(project).chat("Fix the total")
    (home.folder(".hermes") / "state.db").write_bytes(b"rubbish" * 1000)
    with home.library(HERMES_SESSION_ID="caller") as holdover:
        assert "state.db" in holdover.sync().errors[0]
        assert holdover.resume(cwd=project).session.id == session.id


@pytest.mark.parametrize(
    ("agent", "database", "told"),
    [
        ("hermes", ".hermes/profiles/old/state.db", {"platform": "cli"}),
        ("openclaw", ".openclaw/agents/old/agent/openclaw-agent.sqlite", {"chat": "agent:main:main"}),
    ],
)
def test_another_damaged_database_does_not_stop_the_hook(home, project, agent, database, told):
    home.claude(project).chat("Fix the total", "Should I round up?")
    write(home, database, b"rubbish" * 1000)
    home.sync()
    payload = {"event": "start", "session_id": "new", "cwd": str(project), **told}
    assert "Should I round up?" in home.run("hook", agent, stdin=json.dumps(payload)).stdout
