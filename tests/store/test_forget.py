import os
import subprocess
import time

import pytest

from tests.support.home import COMMAND


def ids(home):
    return {session.id for session in home.sessions()}


def test_a_forgotten_session_leaves_no_trace_and_does_not_come_back(home, project):
    gone = (
        home.claude(project).prompt("The xylophone plan").run("make", "xylophone built").reply("Xylophone?")
    )
    gone.raw({"type": "ai-title", "aiTitle": "Build the xylophone"})
    home.claude(project, parent=gone).prompt("Help").edit("xylophone.py")
    gone.fork(home.path)
    kept = gone.fork(home.path).chat("Fix the cart")
    with home.library() as open_elsewhere:
        open_elsewhere.sync()
        assert home.run("forget", gone.id[:8]).returncode == 0
        assert b"ylophone" not in home.stored_bytes()
    gone.chat("More on the xylophone")
    kept.raw({"type": "ai-title", "aiTitle": "Build the xylophone"})  # Claude Code repeats it
    assert ids(home) == {kept.id}
    assert home.json("resume", cwd=project)["behind"] is False
    assert gone.path.exists()
    assert b"ylophone" not in home.stored_bytes()


def test_a_folder_means_that_folder_and_below(home):
    inside = [home.claude(home.folder(name)).chat("Fix it all") for name in ("code/app", "code/app/web")]
    outside = [home.claude(home.folder(name)).chat("Fix it all") for name in ("code", "code/app-staging")]
    assert len(home.json("forget", "--cwd", "code/app", "--dry-run")["sessions"]) == 2
    refused = home.run("forget", "--cwd", "code/app")
    assert (refused.returncode, "--yes" in refused.stderr) == (2, True)
    assert ids(home) == {session.id for session in inside + outside}
    home.json("forget", "--cwd", "code/app", "--yes")
    assert ids(home) == {session.id for session in outside}


def test_a_date_means_sessions_that_ended_before_it(home, project):
    home.claude(project, ago=40 * 86400).chat("Old work")
    recent = home.claude(project).chat("New work")
    home.json("forget", "--before", time.strftime("%Y-%m-%d", time.gmtime(time.time() - 9 * 86400)), "--yes")
    assert ids(home) == {recent.id}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "name the sessions"),
        (["--before", "01/02/2026", "--yes"], 2, "not a date"),
        (["--cwd", "", "--yes"], 2, "empty"),
        (["aaaa", "--cwd", "."], 2, "name the sessions"),
        (["aaaa-1", "zzzz"], 1, "no session has the id"),
        ([""], 1, "no session has the id"),
        (["aaaa"], 1, "ambiguous"),
    ],
)
def test_a_doubtful_request_erases_nothing(home, project, arguments, status, words):
    for name in ("aaaa-1", "aaaa-2"):
        home.claude(project, id=name).chat("Fix the cart")
    done = home.run("forget", *arguments)
    assert (done.returncode, words in done.stderr) == (status, True)
    assert len(ids(home)) == 2


@pytest.mark.skipif(os.name == "nt", reason="needs a pty")
@pytest.mark.parametrize(("answer", "left"), [(b"y\n", 0), (b"\n", 1)])
def test_on_a_terminal_it_asks(home, project, answer, left):
    home.claude(project).chat("Fix the cart")
    ours, theirs = os.openpty()
    os.write(ours, answer)
    done = subprocess.run(
        [COMMAND, "forget", "--cwd", project], env=home.env, stdin=theirs, capture_output=True, check=False
    )
    os.close(ours), os.close(theirs)
    assert b"Erase 1 session for good?" in done.stderr
    assert len(ids(home)) == left


def test_forgetting_an_excluded_folder_names_what_stays(home, repo):
    worktree = home.path / "hotfix"
    repo.git("worktree", "add", worktree)
    repo = repo.path
    for folder in (repo, worktree):
        home.claude(folder).chat("Fix the xylophone")
    memory = home.json("memory", "add", "The xylophone service is on port 5000", cwd=repo)
    home.sync()
    home.configure(f'exclude = ["{repo}"]')
    sessions, memories = home.json("forget", "--cwd", repo, "--memories", "--yes")["notes"]
    assert str(worktree) in sessions
    assert home.json("forget", "--cwd", worktree, "--yes")["notes"] == []
    assert memory["id"].startswith(memories.split("`")[1].split()[-1])
    assert home.run(*memories.split("`")[1].split()[1:]).returncode == 0
    assert b"ylophone" not in home.stored_bytes()
