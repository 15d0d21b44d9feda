"""Open loops: what opens one, and what closes it."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from holdover import HoldoverError
from holdover.system.status import Status

FAILED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed"


def needs(home, **options):
    with home.library() as holdover:
        holdover.sync()
        return {loop.id: loop.need for loop in holdover.loops(**options)}


def edits(home, repo, *names, ago=3600, **options):
    """A session that has really changed these files, and is about to reply."""
    session = home.claude(repo, ago=ago, **options).prompt(f"Rework {names[0]} for coupons")
    for name in names:
        repo.write(name, f"changed = {ago}\n", when=session.edit(name).time)
    return session


def test_each_kind_of_loose_end_has_its_need_and_next_step(home, repo):
    home.claude(repo, ago=9000).chat("Explain the cart", "It adds prices up.")
    home.claude(repo, ago=8000).chat("hello", "Hello! What can I do?")
    dirty = edits(home, repo, "README.md", ago=7000).reply("Done.")
    failing = home.claude(repo, ago=6000).prompt("Check the cart").run("pytest", FAILED, 1).reply("It fails.")
    limited = home.claude(repo, ago=5000).prompt("Port the exporter").api_error()
    asking = home.codex(repo, ago=4000).chat("Add the tax", "Which rate applies?")

    listed = home.json("sessions", "--open", cwd=repo.path)
    assert [(loop["id"], loop["need"], loop["next_step"]["text"].split(" (")[0]) for loop in listed] == [
        (asking.id, "question", "Answer the question."),
        (limited.id, "cut_off", "Answer the latest request"),
        (failing.id, "failing", "Fix the failure of `pytest`."),
        (dirty.id, "uncommitted", "Commit the changes to README.md."),
    ]
    assert listed == [session.to_dict() for session in home.sessions(open=True)]
    assert listed[0].keys() > home.json("sessions", cwd=repo.path)[0].keys()
    printed = home.run("sessions", "--open", cwd=repo.path).stdout.splitlines()
    assert printed[1] == "  Which rate applies? Next: Answer the question."
    assert "uncommitted" in printed[-2]
    assert printed[-1] == "  Next: Commit the changes to README.md."


def test_loops_can_be_narrowed_and_an_excluded_project_has_none(home, project):
    old = home.codex(project, ago=9000).chat("Add the tax", "Which rate?")
    new = home.claude(project).prompt("Port the exporter")
    other = home.claude(home.folder("blog"), ago=60).chat("Write a post", "Which title?")
    assert list(needs(home)) == [other.id, new.id, old.id]
    assert list(needs(home, cwd=project, limit=1)) == [new.id]
    assert list(needs(home, agent="codex")) == [old.id]
    home.configure('exclude = ["~/blog"]')
    assert list(needs(home)) == [new.id, old.id]


def test_a_dismissal_lasts_until_new_activity(home, project):
    session = home.claude(project).chat("Add the tax", "Which rate?")
    assert home.json("sessions", "--dismiss", session.id[:8])["need"] == "question"
    assert needs(home) == {}
    assert [loop["id"] for loop in home.json("sessions", "--all", "--dismissed")] == [session.id]

    session.path.write_bytes(b"\n" + session.path.read_bytes())  # read again from the start: nothing new
    assert needs(home) == {}
    assert home.run("sessions", "--restore", session.id).stdout.startswith("Restored")
    assert needs(home) == {session.id: "question"}

    home.run("sessions", "--dismiss", session.id)
    session.chat("The usual one", "Should shipping be taxed too?")
    assert needs(home) == {session.id: "question"}
    session.chat("No, leave shipping alone", "It is left alone.")
    assert needs(home) == {}
    with home.library() as holdover, pytest.raises(HoldoverError, match="nothing open"):
        holdover.dismiss_loop(session.id)


@pytest.mark.parametrize("way", ["commit", "restore", "delete the folder", "commit, then edit by hand"])
def test_the_live_state_closes_uncommitted_edits(home, repo, way):
    session = edits(home, repo, "cart.py").reply("Done.")
    assert needs(home) == {session.id: "uncommitted"}
    if way == "restore":
        repo.git("checkout", "cart.py")
    elif way == "delete the folder":
        shutil.rmtree(repo.path)
    else:
        repo.commit("Coupons", when=time.time() - 60)
    if "by hand" in way:
        repo.write("cart.py", "other = 1\n")
    assert needs(home) == {}


def test_edits_stay_open_when_touched_by_hand_or_left_out_of_a_commit(home, repo):
    session = edits(home, repo, "cart.py", "README.md")
    repo.git("commit", "-m", "Docs", "README.md", when=session.time)
    session.run("git commit -m Docs README.md", "[main 1a2b3c4] Docs").reply("Committed.")
    repo.write("cart.py", "tidied = 1\n")
    (loop,) = home.sessions(open=True)
    assert loop.next_step.text.endswith("cart.py.")
    assert loop.need == "uncommitted"


def test_no_guess_is_made_about_a_folder_that_cannot_be_seen(home, project):
    home.claude(project).prompt("Rework the cart").edit("cart.py").reply("Done.")  # no repository
    home.claude(home.path / "unmounted" / "shop").prompt("Fix the docs").edit("README.md").reply("Done.")
    assert home.sessions(open=True) == []


def test_a_later_session_on_the_same_files_takes_the_loop_over(home, repo):
    first = edits(home, repo, "cart.py", ago=9000)
    edits(home, repo, "README.md", ago=8000).reply("Which tone should it have?")
    assert needs(home)[first.id] == "cut_off"
    later = edits(home, repo, "cart.py").reply("Done.")
    found = needs(home)
    assert first.id not in found
    assert found[later.id] == "uncommitted"


def test_a_failure_closes_once_the_same_check_passes_on_its_branch(home, repo):
    session = edits(home, repo, "cart.py", ago=9000, branch="main")
    session.run("pytest tests/test_cart.py", FAILED, 1).reply("One test fails.")

    def passes(command, branch, ago):
        home.claude(repo, ago=ago, branch=branch).prompt("Check the state").run(command, "3 passed").reply(
            "Fine."
        )

    passes("pytest tests/test_tax.py", "main", 8000)
    passes("pytest", "other", 7000)
    assert needs(home) == {session.id: "failing"}
    passes("pytest", "main", 6000)
    assert needs(home) == needs(home) == {session.id: "uncommitted"}


def test_a_session_that_carries_on_closes_the_loop(home, project):
    forked = home.claude(project, ago=9000).chat("Add the tax", "Which rate?")
    forked.fork(home.path).chat("The reduced one, for books", "It is in place.")
    stopped = home.claude(project, ago=5000).prompt("Port the exporter").api_error()
    assert needs(home) == {stopped.id: "cut_off"}
    home.codex(project).prompt("continue").edit("export.py").reply("It is ported.")
    assert needs(home) == {}


@pytest.mark.skipif(os.name == "nt", reason="the stand-in program is a shell script")
def test_resuming_in_another_agent_closes_the_loop_once_that_one_works(home, project):
    chosen = home.claude(project, ago=9000).chat("Add the tax", "Which rate?")
    other = home.claude(project).chat("Port the exporter", "Which format?")
    program = home.folder("bin") / "codex"
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    done = home.run("resume", "--session", chosen.id, "--in", "codex", env={"PATH": str(program.parent)})
    assert done.returncode == 0, done.stderr
    assert list(needs(home)) == [other.id, chosen.id]
    home.codex(project, ago=0).chat("The reduced rate, for books", "It is in place.")
    assert list(needs(home)) == [other.id]


def test_a_turn_that_is_still_running_is_not_cut_off(home, project):
    with home.library() as holdover:
        session = home.claude(project, ago=5).prompt("Port the exporter")
        (home.folder(".claude/sessions") / f"{os.getpid()}.json").write_text(
            f'{{"pid": {os.getpid()}, "sessionId": "{session.id}", "startedAt": {int(time.time() * 1000)}}}'
        )
        holdover.sync()
        assert holdover.sessions()[0].status == "active"
    assert needs(home) == {}
    shutil.rmtree(home.path / ".claude" / "sessions")
    assert needs(home) == {session.id: "cut_off"}


def test_git_is_asked_once_for_a_repository_and_never_again_about_closed_loops(home, repo, monkeypatch):
    for number in range(40):
        edits(home, repo, f"part_{number}.py", ago=9000 - 10 * number).reply("Done.")
    asked, start = [], Status.__init__
    monkeypatch.setattr(Status, "__init__", lambda self, git: asked.append(git.root) or start(self, git))
    assert len(needs(home)) == 40
    repo.commit("All of it")
    with home.library() as holdover, closing(sqlite3.connect(holdover.places.store)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert holdover.loops() == []  # a busy store only keeps this from being remembered
    assert needs(home) == needs(home) == {}
    assert asked == [str(repo)] * 3
