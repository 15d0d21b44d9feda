"""A folder held a private project, and now holds a clone of a shared one."""

import json
import shutil
import time

import pytest

from tests.support import released
from tests.support.repos import Repo
from tests.team.conftest import FORMS

DIARY = "git@git.example.com:ana/diary.git"


@pytest.fixture
def laptop(team):
    return team.join("ana", "laptop")


@pytest.fixture
def app(laptop):
    return laptop.path / "app"


def private(laptop, app, kind="hosted"):
    if kind == "plain":
        app.mkdir()
        (app / "divorce.md").write_text("Dear diary")
        return None
    made = laptop.repo.clone(app) if kind == "fork" else Repo.create(app)
    made.commit("Dear diary", {"notes/divorce.md": "Dear diary"})
    if kind in ("hosted", "fork"):
        made.git("config", "remote.origin.url", DIARY)
    return made


def work_in_private(laptop, app, **run):
    session = laptop.claude(app, ago=900).prompt("Plan the divorce").edit("notes/divorce.md")
    session.reply("Which divorce lawyer should I write to?")
    laptop.claude(app / "notes", ago=800).chat("List the divorce papers")
    laptop.json("sync", **run)
    laptop.json("memory", "add", "The divorce is in May", cwd=app, **run)
    skill = ("skill", "add", "divorce", "--description", "For the divorce")
    laptop.json(*skill, stdin="Write to the divorce lawyer.", cwd=app, **run)
    return session


def replace(laptop, app, how="clone"):
    if how == "moved":  # it is older than the project that it replaces
        shutil.rmtree(app)
        laptop.cwd.rename(app)
        return
    if how == "reset":
        for command in (
            ["config", "remote.origin.url", FORMS[0]],
            ["fetch", "-q", laptop.cwd, "main"],
            ["reset", "-q", "--hard", "FETCH_HEAD"],
        ):
            Repo(app).git(*command)
        return
    shutil.rmtree(app)
    time.sleep(0.02)  # a file's time may lag by a tick of the kernel's clock
    clone = laptop.repo.clone(app, *["--depth=1"] * (how == "shallow"))
    clone.git("remote", "set-url", "origin", FORMS[0])


def told(machine, app):
    """By every command that shows a project, and by the hook."""
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "new", "cwd": str(app)}
    said = machine.run("hook", "claude-code", stdin=json.dumps(payload)).stdout
    with machine.library() as holdover:
        for found in (
            holdover.memories(app),
            holdover.memories(app, state="proposed"),
            holdover.skills(app),
            holdover.sessions(app),
            holdover.loops(app),
            holdover.search("divorce", app),
            holdover.resume(cwd=app),
        ):
            said += repr(found)
    return said


def assert_kept_apart(laptop, team, app):
    laptop("push", app)
    assert "divorce" not in told(laptop, app) + team.everything()
    assert "Add VAT" in team.everything() and "Add VAT" in told(laptop, app)
    assert len(laptop("search", "divorce")) == 2 and laptop.memories()["The divorce is in May"] == "active"
    assert [skill.name for skill in laptop("skills", all=True)] == ["divorce"]


@pytest.mark.parametrize(
    ("kind", "how"),
    [
        *((kind, "clone") for kind in ("hosted", "local", "plain", "fork")),
        *((kind, how) for kind in ("hosted", "local") for how in ("shallow", "moved")),
        ("plain", "moved"),
        ("hosted", "reset"),
    ],
)
def test_case_42_the_former_project_is_not_pushed_listed_or_told(laptop, team, app, kind, how):
    private(laptop, app, kind)
    work_in_private(laptop, app)
    replace(laptop, app, how)
    laptop.claude(app, ago=100).chat("Add VAT")
    assert_kept_apart(laptop, team, app)


def test_case_42_before_anything_is_written(laptop, app):
    private(laptop, app)
    work_in_private(laptop, app)
    replace(laptop, app)
    with laptop.library() as holdover:
        assert holdover.memories(app) == holdover.skills(app) == holdover.sessions(app) == []
        assert holdover.resume(cwd=app).session is None
        assert holdover.push(app).sessions == 0
        holdover.remember("Prices are in cents", cwd=app)
        assert [memory.text for memory in holdover.memories(app)] == ["Prices are in cents"]


def test_case_42_sessions_that_are_read_or_resumed_only_afterwards(laptop, team, app):
    private(laptop, app)
    resumed = work_in_private(laptop, app)
    unread = laptop.claude(app / "letters", ago=500).chat("From now on, always sign divorce letters by hand.")
    replace(laptop, app)
    resumed.time = time.time()
    resumed.chat("And the house?")
    laptop.claude(app, ago=0).chat("Add VAT")
    laptop("keep", unread.id)
    laptop("push", app)
    assert "divorce" not in told(laptop, app) + team.everything() and "house" not in team.everything()
    assert any("by hand" in text for text in laptop.memories())


@pytest.mark.parametrize("noticed", [True, False])
def test_case_42_in_a_store_of_the_released_version(team, machine, tmp_path, noticed):
    laptop, old = machine("laptop"), {"env": released.unpack(tmp_path / "released")}
    app, ben = laptop.path / "app", team.join("ben", "tower")
    laptop.json("remote", "add", team.url("ana"), **old)
    private(laptop, app)
    work_in_private(laptop, app, **old)
    replace(laptop, app)
    laptop.claude(app, ago=100).chat("Add VAT")
    if noticed:
        laptop.json("memory", "add", "Prices are in cents", cwd=app, **old)
        laptop.json("push", "--cwd", app, **old)
        assert ben.pull().sessions == 3
    assert_kept_apart(laptop, team, app)
    ben.pull()
    assert b"divorce" not in ben.stored_bytes() and ("cents" in told(laptop, app)) == noticed
    laptop("remove_remote")
    laptop("add_remote", team.url("ana"))
    laptop.pull()
    assert_kept_apart(laptop, team, app)


def test_case_42_a_folder_that_was_never_seen_before_the_clone(laptop, team, app):
    private(laptop, app)
    laptop.claude(app, ago=900).prompt("Plan the divorce").edit("notes/divorce.md").reply("Done.")
    laptop.claude(app, ago=800).prompt("Rename the cart").edit("cart.py").edit("basket.py").reply("Done.")
    replace(laptop, app)
    assert laptop("push", app).sessions == 1
    assert "divorce" not in told(laptop, app) + team.everything()


def test_a_remote_that_one_session_recorded_speaks_for_all_of_its_time(laptop, team, app):
    private(laptop, app)
    laptop.codex(app, ago=900, meta={"git": {"repository_url": DIARY}}).chat("Plan the divorce")
    for ago in (800, 1000):
        laptop.claude(app, ago=ago).chat("List the divorce papers")
    replace(laptop, app)
    laptop.claude(app, ago=0).chat("Add VAT")
    assert laptop("push", app).sessions == 1 and "divorce" not in told(laptop, app)


def test_the_former_project_is_found_again_where_it_went(laptop, app):
    private(laptop, app)
    session = work_in_private(laptop, app)
    worktree = Repo(app).worktree(laptop.path / "draft", "draft")
    laptop.claude(worktree, ago=1000).chat("Draft the divorce letter")
    laptop.sync()
    diary = app.rename(laptop.path / "diary")
    app.mkdir()
    replace(laptop, app)
    laptop.claude(app, ago=100).chat("Add VAT")
    assert "divorce" not in told(laptop, app)
    assert len(laptop.sessions(diary)) == 3 and laptop("skills", diary)
    brief = laptop.brief(diary)
    assert "The divorce is in May" in brief.text and "Add VAT" not in brief.text
    assert [file.path for file in laptop.brief(diary, session=session.id).files] == [
        str(diary / "notes/divorce.md")
    ]


@pytest.mark.parametrize("kind", ["hosted", "local"])
def test_case_42_a_renamed_repository_takes_its_past_along_at_once(laptop, app, kind):
    private(laptop, app, kind)
    work_in_private(laptop, app)
    diary = app.rename(laptop.path / "diary")
    Repo.create(app).commit("A blog", {"post.md": "Hello"})
    for _ in range(2):  # before anything has looked at the new one, and after
        assert [memory.text for memory in laptop("memories", diary)] == ["The divorce is in May"]
        assert "another checkout" not in laptop.brief(diary).text and len(laptop.sessions(diary)) == 2
        assert "divorce" not in told(laptop, app)


def test_exclude_and_forget_still_reach_the_former_project(laptop, app):
    private(laptop, app)
    work_in_private(laptop, app)
    replace(laptop, app)
    laptop.claude(app, ago=100).chat("Add VAT")
    laptop.sync()
    laptop.configure('exclude = ["~/app"]')
    assert laptop.sessions() == laptop("memories", all=True) == laptop("skills", all=True) == []
    assert len(laptop("forget", cwd=app).sessions) == 3


def test_an_export_keeps_the_two_apart(laptop, machine, app, tmp_path):
    private(laptop, app)
    work_in_private(laptop, app)
    replace(laptop, app)
    laptop.claude(app, ago=100).chat("Add VAT")
    laptop("export_store", tmp_path / "all.jsonl")
    desk = machine("desk")
    assert desk("import_store", tmp_path / "all.jsonl").sessions == 3
    assert "divorce" not in told(desk, desk.cwd) and "Add VAT" in told(desk, desk.cwd)


@pytest.mark.parametrize(
    "change", ["cloned again", "renamed", "history restarted", "git removed", "git added"]
)
def test_the_same_project_keeps_its_past(laptop, app, change):
    made = private(laptop, app, "plain" if change == "git added" else "hosted")
    work_in_private(laptop, app)
    time.sleep(0.02)
    if change == "cloned again":
        Repo(app.rename(laptop.path / "old")).clone(app).git("remote", "set-url", "origin", DIARY)
    elif change == "renamed":
        made.git("remote", "set-url", "origin", "git@git.example.com:ana/journal.git")
    else:
        shutil.rmtree(app / ".git", ignore_errors=True)
        if change != "git removed":
            Repo.create(app).commit("Start afresh")
    laptop.claude(app, ago=100).chat("Add a page")
    assert len(laptop.sessions(app)) == 3 and len(laptop("memories", app)) == 1


def test_a_session_that_clones_into_its_empty_folder_goes_on_there(laptop, app):
    app.mkdir()
    session = laptop.claude(app, ago=60).prompt("Get the shop. From now on, always use tabs.")
    laptop("keep", session.id)
    replace(laptop, app)
    session.time = time.time()
    session.run(f"git clone {FORMS[0]} .").reply("Should I add VAT next?")
    brief = laptop.brief(app)
    assert (brief.outcome, brief.session.id) == ("found", session.id) and "unrelated" not in brief.text
    assert len(laptop("memories", app) + laptop("memories", app, state="proposed")) == 1


def test_the_old_address_brings_back_the_past_of_a_repository_that_was_renamed(laptop, app):
    private(laptop, app, "fork")
    work_in_private(laptop, app)
    replace(laptop, app)
    laptop.claude(app, ago=100).chat("Add VAT")
    assert "divorce" not in told(laptop, app)
    Repo(app).git("remote", "add", "old", DIARY)
    assert len(laptop.sessions(app)) == 3 and len(laptop("memories", app)) == 1
    assert laptop("push", app).sessions == 1
