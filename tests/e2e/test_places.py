"""What the real programs write when a session goes on in another folder."""

import json

import pytest

from tests.e2e.rig import Call, Say, Write
from tests.e2e.test_hooks import QUESTION


@pytest.fixture
def blog(sandbox):
    folder = sandbox.project.with_name("blog")
    sandbox.run("git", "init", "-q", str(folder))
    return folder


def brief_in(sandbox, folder):
    return json.loads(sandbox.holdover("resume", "--cwd", str(folder), "--json").stdout)


def assert_it_has_moved(sandbox, blog):
    brief = brief_in(sandbox, blog)
    assert (brief["outcome"], brief["session"]["cwd"]) == ("found", str(blog))
    assert QUESTION in brief["text"]
    assert brief_in(sandbox, sandbox.project)["outcome"] == "elsewhere"


def test_case_66_claude_codes_cd_moves_a_session(agents, sandbox, blog):
    claude = agents("claude-code")
    settings = json.loads((sandbox.home / ".claude.json").read_text())
    settings["projects"][str(blog)] = {"hasTrustDialogAccepted": True}
    sandbox.write(".claude.json", settings)
    with claude.interactive() as ui:
        ui.turn("Add a cart to the shop", Say("The cart is in."))
        sandbox.holdover("sync")
        ui.command(f"/cd {blog}")
        ui.turn("Fix the feed", Write(str(blog / "feed.py"), "pass\n"), Say(QUESTION))
    assert_it_has_moved(sandbox, blog)


@pytest.mark.parametrize("agent", ["claude-code", "codex"], indirect=True)
def test_case_66_a_resume_in_another_folder_moves_a_session(agent, sandbox, blog):
    first = agent.turn("Add a cart to the shop", Say("The cart is in."))
    sandbox.holdover("sync")
    told_where = ["-C", str(blog)] if agent.name == "codex" else []  # else it goes back to the first folder
    sandbox.model.play(agent, [Say(QUESTION)])
    sandbox.run(agent.program, *told_where, *agent.arguments("Fix the feed", first.session), cwd=blog)
    assert_it_has_moved(sandbox, blog)


def test_case_66_a_session_follows_claude_code_into_a_worktree(agents, sandbox):
    agents("claude-code").turn("Fix the total", Call("EnterWorktree", {"name": "feat"}), Say(QUESTION))
    brief = brief_in(sandbox, sandbox.project)
    assert brief["session"]["cwd"] == str(sandbox.project / ".claude/worktrees/feat")
    assert "still on main" not in brief["text"]
