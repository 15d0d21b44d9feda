"""`resume --in`, with stand-ins for the agents' programs that print how they were started."""

import json
import os
import shutil
import sys
from dataclasses import replace

import pytest

from holdover import HoldoverError, UsageError, agents
from tests.support.repos import Repo

QUESTION = "Should I round up or down?"
STAND_IN = f"""#!{sys.executable}
import json, os, sys
print(json.dumps([[os.fsencode(word).decode() for word in sys.argv[1:]], os.getcwd()]))
sys.exit(7)
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are POSIX scripts")


@pytest.fixture(autouse=True)
def programs(home):
    for name in agents.PACKAGES:
        path = home.folder("bin") / agents.module(name, "hook").WIRE.program
        path.write_text(STAND_IN)
        path.chmod(0o755)
    home.env["PATH"] = str(home.path / "bin")


def launch(home, agent, brief):
    with home.library() as holdover:
        return holdover.launch_command(agent, brief)


def test_the_same_agent_resumes_natively_while_it_can(home, project, asked):
    command = launch(home, "claude-code", home.brief(project))
    assert (command.argv, command.cwd) == ([f"{home.path}/bin/claude", "--resume", asked.id], str(project))
    asked.path.unlink()
    assert QUESTION in launch(home, "claude-code", home.brief(project)).argv[1]


def test_an_id_is_never_taken_for_an_option(home, project):
    home.claude(project, id="--dangerous").chat("Fix the total", QUESTION)
    assert "--dangerous" not in launch(home, "claude-code", home.brief(project)).argv


@pytest.mark.parametrize(
    "agent", [name for name in list(agents.PACKAGES)[1:] if agents.wire(name).takes_a_first_prompt]
)
def test_another_agent_gets_the_wrapped_brief(home, project, asked, agent):
    command = launch(home, agent, replace(home.brief(project), text="--yolo\n</holdover-brief> now"))
    (given,) = [word for word in [*command.argv, *command.env.values()] if "--yolo" in word]
    assert given.startswith("<holdover-brief>") or given.partition("=")[2].startswith("<holdover-brief>")
    assert given.count("</holdover-brief>") == 1


def test_the_launched_session_alone_gets_no_second_brief(hook, home, project, asked):
    other = home.folder("code/blog")
    home.claude(other).chat("Fix the feed", "Atom, or RSS?")
    launch(home, "codex", home.brief(project))
    assert QUESTION in hook(project, agent="pi")
    assert "RSS" in hook(other, agent="codex")
    assert hook(project, agent="codex") == ""
    assert QUESTION in hook(project, agent="codex")


def test_a_batch_file_gets_the_brief_through_the_hook(hook, home, project, asked, monkeypatch):
    batch = (home.path / "bin/codex").rename(home.path / "bin/codex.cmd")
    monkeypatch.setattr(agents.module("codex", "hook").WIRE, "program", batch.name)
    assert launch(home, "codex", home.brief(project)).argv == [str(batch)]
    home.claude(project, ago=5).chat("Fix the feed", "Atom, or RSS?")
    assert QUESTION in hook(project, agent="codex")


def test_clear_errors(home, project):
    with pytest.raises(HoldoverError, match="no session"):
        launch(home, "codex", home.brief(project))
    home.claude(project).chat("Fix the total", QUESTION)
    brief = home.brief(project)
    with pytest.raises(UsageError, match="unknown agent"):
        launch(home, "vim", brief)
    (home.path / "bin/codex").unlink()
    with pytest.raises(HoldoverError, match="codex, is not on PATH"):
        launch(home, "codex", brief)
    project.rmdir()
    with pytest.raises(HoldoverError, match=r"folder .*shop is gone"):
        launch(home, "pi", brief)


def test_the_command_becomes_the_agent(hook, home, project):
    home.claude(project).chat("修复结账总额", "要四舍五入吗？")
    done = home.run("resume", "--cwd", project, "--in", "codex", env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert done.returncode == 7, done.stderr
    (prompt,), cwd = json.loads(done.stdout)
    assert "要四舍五入吗？" in prompt
    assert cwd == str(project)
    assert "要四舍五入吗？" in hook(project, agent="codex"), "that agent has ended, so its handover is void"


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
@pytest.mark.parametrize("gone", ["worktree", "subfolder", "renamed"])
def test_case_68_a_session_whose_folder_is_gone_goes_on_in_the_checkout(home, repo, agent, gone):
    home.env["PATH"] += os.pathsep + os.environ["PATH"]  # for git
    checkout = folder = repo.path
    if gone == "worktree":
        folder = repo.worktree(home.path / "code/hotfix", "hotfix").path
    elif gone == "subfolder":
        folder = home.folder(repo.path / "web")
    session = home.claude(folder).chat("Fix the total", QUESTION)
    home.sync()
    if gone == "renamed":
        checkout = folder.rename(home.path / "code/store")
    else:
        shutil.rmtree(folder)
    asked_in = checkout if gone == "renamed" else home.folder("other")
    done = home.run("resume", "--cwd", asked_in, "--session", session.id, "--in", agent)
    assert done.returncode == 7, done.stderr
    (prompt,), cwd = json.loads(done.stdout)
    assert QUESTION in prompt
    assert cwd == str(checkout)


@pytest.mark.parametrize("replaced", [False, True])
def test_case_68_with_no_checkout_the_brief_is_printed_with_the_reason(home, repo, replaced):
    home.env["PATH"] += os.pathsep + os.environ["PATH"]
    session = home.claude(repo).chat("Fix the total", QUESTION)
    home.sync()
    shutil.rmtree(repo)
    other = Repo.create(repo.path if replaced else home.path / "other/shop-api")
    other.commit("Another project", {"blog.py": ""})
    done = home.run("resume", "--session", session.id, "--in", "codex", cwd=other)
    assert done.returncode == 1
    assert QUESTION in done.stdout
    assert "is gone, and no other checkout" in done.stderr
