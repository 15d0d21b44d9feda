"""Repositories that are not a plain, whole clone."""

import os
import shutil
import subprocess

import pytest

from holdover.digest.claims import Run
from holdover.system.git import Git
from tests.checks.story import BEFORE, COMMITTED, EDITED, LATER, commit, edit, look, said, states
from tests.support.repos import Repo

TESTS = Run("tests", "pytest", True, 30, COMMITTED + 10)
URL = "https://example.com/acme/shop"


@pytest.mark.parametrize("option", ["--depth=1", "--single-branch", "--bare"])
@pytest.mark.parametrize("pushes", [True, False])
def test_a_clone_that_keeps_no_record_of_pushes(home, repo, tmp_path, option, pushes):
    work = repo.clone(tmp_path / "clone", option).worktree(tmp_path / "work", "feat")
    session = home.claude(work, branch="feat").prompt("Clamp the total")
    sha = work.commit("Clamp", when=session.time + 1)[:7]
    session.run("git commit -m Clamp", f"[feat {sha}] Clamp")
    if pushes:
        session.run("git push -u origin feat", work.git("push", "-u", "origin", "feat"))
    session.reply("Done.")
    brief = home.brief(work)
    assert f"commit {sha} is on this branch, maybe pushed (this clone keeps no record)" in said(
        brief, "holds"
    )
    assert ("no push was seen" in brief.next_step.text) != pushes


def test_a_shallow_clone_can_tell_of_its_own_branch(repo, tmp_path):
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    commits = [commit(clone)]
    assert look(clone, commits=commits).unpushed == 1


def test_a_remote_in_an_included_file(repo, tmp_path):
    repo.git("config", "-f", tmp_path / "more", "remote.origin.url", URL)
    repo.git("config", "-f", tmp_path / "more", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    repo.git("config", "include.path", tmp_path / "more")
    assert look(repo, commits=[commit(repo)]).unpushed == 1


def test_a_clone_by_an_alias_has_the_projects_sessions(home, repo, tmp_path):
    other = repo.clone(tmp_path / "other")
    repo.git("remote", "add", "origin", URL)
    other.git("remote", "set-url", "origin", "ex:acme/shop")
    other.git("config", "url.https://example.com/.insteadOf", "ex:")
    home.claude(repo).prompt("Clamp the total").reply("Done.")
    assert len(home.sessions(other)) == 1


@pytest.mark.parametrize("committed", [False, True])
def test_a_change_in_a_submodule_makes_the_tests_stale(repo, tmp_path, committed):
    library = Repo.create(tmp_path / "library")
    library.commit("Start", {"lib.py": "one"}, BEFORE)
    repo.git("submodule", "add", library, "vendor", when=BEFORE)
    repo.commit("Add the library", when=BEFORE)
    os.utime(repo.path / "vendor", (BEFORE, BEFORE))
    assert said(look(repo, runs=[TESTS]), "holds", "tests") == ["tests passed (#30); no changes found since"]
    repo.write("vendor/lib.py", "two", LATER)
    if committed:
        Repo(repo.path / "vendor").commit("Two", when=LATER)
    assert said(look(repo, runs=[TESTS]), kind="tests") == [
        "tests passed then (#30), but vendor/lib.py has changed since"
    ]


def test_an_lfs_file_that_kept_its_size_is_unknown(git_tools, repo):
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.commit("Model", {".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "aaaa"}, BEFORE)
    assert repo.git("show", "HEAD:model.bin").startswith("version https://git-lfs")
    assert said(look(repo, runs=[TESTS]), "unknown") == []
    repo.write("model.bin", "bbbb", LATER)
    assert said(look(repo, runs=[TESTS]), "unknown") == [
        "tests passed (#30); files may have changed since",
        "written since, maybe with the same content: model.bin",
    ]


@pytest.fixture
def jj(git_tools, repo):
    def jj(*arguments):
        env = {name: os.environ[name] for name in ("PATH", "HOME")}
        env |= {"JJ_USER": "Test", "JJ_EMAIL": "test@example.com"}
        subprocess.run(["jj", *arguments], cwd=repo, env=env, capture_output=True, check=True)

    jj("git", "init", "--colocate")
    return jj


def test_edits_that_jj_has_kept_are_not_lost(jj, home, repo):
    session = home.claude(repo).prompt("Clamp the total")
    for name in ("cart.py", "new.py"):
        repo.write(name, "two", session.edit(name).time)
    jj("describe", "-m", "Clamp")
    session.run("jj describe -m Clamp").reply("Done.")
    jj("new", "main")
    brief = home.brief(repo)
    assert "jj has kept the session's edits, but they are no longer in cart.py, new.py" in said(brief)
    assert brief.next_step.text.startswith("Look in `jj log` for the edits to")


def test_a_commit_by_jj(jj, home, repo):
    session = home.claude(repo, ago=0).prompt("Clamp the total")
    repo.write("cart.py", "two", session.edit("cart.py").time)
    jj("commit", "-m", "Clamp")
    session.run("jj commit -m 'Clamp'").run("pytest", "1 passed").reply("Done.")
    brief = home.brief(repo)
    assert f"commit {repo.git('rev-parse', 'HEAD')[:7]} is on this branch" in said(brief, "holds")
    assert said(brief) == []


def test_a_file_outside_a_sparse_checkout_is_not_gone(repo):
    edits = [edit(repo, "lib/tax.py")]
    commits = [commit(repo)]
    repo.git("sparse-checkout", "set", "docs")
    found = look(repo, edits=edits, commits=commits)
    assert (said(found), states(found), found.gone) == ([], ["unchanged"], [])
    assert "committed, and now outside the sparse checkout: lib/tax.py" in said(found, "holds")


def test_a_session_in_the_folder_that_holds_a_bare_repository_and_its_worktrees(repo, tmp_path):
    top = Repo(tmp_path / "top")
    repo.clone(top.path / ".bare", "--bare")
    top.write(".git", "gitdir: ./.bare\n")
    edits = [edit(top.worktree(top.path / "feat", "feat")), edit(top, "notes.md")]
    found = look(top, edits=edits)
    assert (said(found, "unknown"), found.branch, found.uncommitted) == ([], "feat", [edits[0].path])
    assert said(look(top, started=EDITED), "unknown") == said(look(top)) == []


def test_indexing_asks_git_no_more_for_many_sessions_than_for_one(home, tmp_path, monkeypatch):
    started, start = [], Git.start
    monkeypatch.setattr(Git, "start", lambda git, *words: started.append(git.root) or start(git, *words))
    monkeypatch.setattr("holdover.system.repo.REMEMBERED_SECONDS", float("inf"))
    for name, sessions in (("one", 1), ("many", 8)):
        Repo.create(tmp_path / name).commit("Start", when=BEFORE)
        for _ in range(sessions):
            home.claude(tmp_path / name).prompt("Clamp the total").reply("Done.")
    home.sync()
    assert started.count(str(tmp_path / "one")) == started.count(str(tmp_path / "many")) <= 4


def test_without_git_a_project_keeps_its_sessions_and_its_name(home, repo, tmp_path):
    repo.git("remote", "add", "origin", URL)
    home.claude(repo).prompt("Clamp the total").reply("Done.")
    home.sync()
    home.claude(repo).prompt("Round the total").reply("Done.")
    assert home.run("sync", env={"PATH": ""}).returncode == 0
    brief = home.run("resume", cwd=repo, env={"PATH": ""}).stdout
    assert "Round the total" in brief
    assert "git is not installed" in brief
    other = repo.clone(tmp_path / "other")
    other.git("remote", "set-url", "origin", URL)
    shutil.rmtree(repo)
    assert len(home.sessions(other)) == 2
