"""Which session is resumed. Each test runs after a full sync, and after only the quick one."""

import os
import shutil

import pytest

from holdover.find import recent
from tests.support.repos import Repo


@pytest.fixture(params=["full", "quick"])
def resume(request, home, monkeypatch):
    monkeypatch.setattr(recent, "SMALL_BACKLOG", 0)

    def resume(cwd, env=None, **options):
        with home.library(**(env or {})) as holdover:
            holdover.sync() if request.param == "full" else holdover.sync_recent(cwd, **options)
            return holdover.resume(cwd=cwd, **options)

    return resume


def work(home, cwd, ago, task="Fix the cart totals", **options):
    return home.claude(cwd, ago=ago, **options).chat(task)


@pytest.mark.parametrize(
    "names",
    [
        ("x/api-proxy", "x/api/proxy"),
        ("x/商店", "x/博客"),
        ("repo-a", "repo-a-staging"),
        ("one/app", "two/app"),
    ],
)
def test_cases_10_and_11_similar_folders_stay_apart(home, resume, names):
    folders = [home.folder(name) for name in names]
    sessions = [work(home, folder, 900 - 100 * number) for number, folder in enumerate(folders)]
    for folder, session in zip(folders, sessions, strict=True):
        assert resume(folder).session.id == session.id
        assert [found.id for found in home.sessions(folder)] == [session.id]


def test_case_11_a_monorepos_subfolders_are_one_project(home, repo, resume):
    web, api = home.folder(repo.path / "web"), home.folder(repo.path / "api")
    work(home, repo, 900)
    latest = work(home, web, 500)
    assert resume(api).session.id == resume(repo).session.id == latest.id


@pytest.mark.parametrize("place", ["../shop-hotfix", ".worktrees/hotfix"])
def test_case_11_worktrees_are_one_project_with_this_checkout_first(home, repo, resume, place):
    other = repo.worktree((repo.path / place).resolve(), "hotfix")
    there = work(home, other, 500)
    brief = resume(repo)
    assert (brief.outcome, brief.session.id) == ("found", there.id)
    assert "another checkout" in brief.text
    here = work(home, repo, 900)
    assert (resume(repo).session.id, resume(other).session.id) == (here.id, there.id)
    assert "passed over" in resume(repo).text


def test_a_link_leads_to_the_same_project(home, project, resume):
    link = home.path / "link"
    link.symlink_to(project)
    session = work(home, link, 900)
    assert resume(project).session.id == resume(link).session.id == session.id


@pytest.mark.parametrize("remote", [True, False])
def test_a_renamed_repository_keeps_its_history(home, repo, resume, remote):
    if remote:
        repo.git("remote", "add", "origin", "git@example.com:shop/api.git")
    session = home.claude(repo).prompt("Fix the cart").edit("cart.py").reply("Fixed.")
    home.sync()
    renamed = repo.path.rename(repo.path.with_name("store-api"))
    brief = resume(renamed)
    assert (brief.outcome, brief.session.id) == ("found", session.id)
    assert [(file.path, file.now) for file in brief.files] == [(str(renamed / "cart.py"), "unchanged")]


def test_a_second_clone_shares_the_history_but_a_copy_of_a_template_does_not(home, repo, resume):
    session = work(home, repo, 900)
    copy = Repo(shutil.copytree(repo.path, home.path / "code" / "from-template"))
    assert resume(copy).outcome == "elsewhere"
    repo.git("remote", "add", "origin", "git@example.com:shop/api.git")
    copy.git("remote", "add", "origin", "https://example.com/shop/api")
    session.chat("And the tax")
    home.sync()
    assert resume(copy).outcome == "found"


def test_a_session_from_above_comes_last_unless_it_edited_here(home, repo, resume):
    above = work(home, home.path, 500)
    brief = resume(repo)
    assert brief.session.id == above.id
    assert "started above" in brief.text
    here = work(home, repo, 900)
    assert resume(repo).session.id == here.id
    above.prompt("Fix the shop").edit("code/shop-api/cart.py").reply("Fixed.")
    assert resume(repo).session.id == above.id


def test_a_repository_of_dotfiles_does_not_swallow_the_folders_below(home, resume):
    Repo.create(home.path).commit("Dotfiles")
    notes = work(home, home.folder("notes"), 900)
    work(home, home.folder("blog"), 100)
    assert resume(home.path / "notes").session.id == notes.id


def test_the_events_times_count_not_the_files(home, project, resume):
    sessions = [work(home, project, ago) for ago in (100, 5000, 9000, 12000, 15000, 18000)]
    os.utime(sessions[0].path, (1, 1))
    assert resume(project).session.id == sessions[0].id


@pytest.mark.parametrize(
    "greeting",
    [
        "hi",
        "Hello there!",
        "hey claude, you there?",
        "what were we working on yesterday?",
        "where were we?",
        "你好",
    ],
)
def test_a_greeting_is_passed_over_and_said_to_be(home, project, resume, greeting):
    real = home.claude(project, ago=900).prompt("Fix the cart").call("Bash", command="make")
    idle = home.claude(project, ago=100).prompt(greeting).run("git status").reply("What shall we work on?")
    brief = resume(project)
    assert brief.session.id == real.id
    assert f"({idle.id[:8]}" in brief.text
    assert "passed over: it is empty" in brief.text


def test_only_empty_sessions_are_called_empty(home, project, resume):
    work(home, home.folder("other"), 50)
    home.claude(project).chat("hi", "Hi! How can I help?")
    brief = resume(project)
    assert (brief.outcome, brief.session.status, brief.session.ending) == ("empty", "abandoned", "empty")
    assert (brief.question, brief.goal, brief.next_step) == (None, None, None)
    assert "empty" in brief.text
    assert "Start fresh" in brief.text


def test_scripted_runs_rank_below_a_persons(home, project, resume):
    person = work(home, project, 9000)
    for ago in range(100, 900, 100):
        work(home, project, ago, headless=True)
    assert resume(project).session.id == person.id


def test_the_callers_session_an_agent_and_an_exclusion_narrow_the_choice(home, project, resume):
    oldest, older = home.codex(project, ago=900).chat("Fix the tax"), work(home, project, 500)
    own = work(home, project, 100)
    assert resume(project, {"CLAUDE_CODE_SESSION_ID": own.id}).session.id == older.id
    assert resume(project, agent="codex").session.id == oldest.id
    assert resume(project, exclude=[own.id[:8], f"claude-code:{older.id}"]).session.id == oldest.id
    assert resume(home.folder("other"), session=older.id[:6]).session.id == older.id


def test_without_a_session_here_the_latest_elsewhere_is_offered_as_such(home, project, resume):
    assert resume(project).outcome == "none"
    work(home, home.folder("blog"), 900)
    latest = work(home, home.folder("notes"), 500)
    brief = resume(project)
    assert (brief.outcome, brief.session.id) == ("elsewhere", latest.id)
    assert "from elsewhere" in brief.text.splitlines()[0]


@pytest.mark.parametrize("together", [True, False])
def test_case_12_a_shared_opening_gives_different_titles(home, project, together):
    opening = "Read the contributor guide and follow every convention in it before you do anything at all."
    for task in ("Add CSV export to invoices.", "Fix the login redirect.", "Upgrade the mailer."):
        session = home.claude(project)
        session.chat(f"{opening} {task}") if together else session.chat(opening).chat(task)
    titles = {session.title for session in home.sessions()}
    assert titles == {"Add CSV export to invoices", "Fix the login redirect", "Upgrade the mailer"}


@pytest.mark.parametrize(("reply", "threads"), [("Which provider?", 1), ("It is added.", 0)])
def test_case_13_another_task_is_named_and_not_blended_in(home, project, resume, reply, threads):
    other = home.claude(project, ago=900).prompt("Add single sign-on").edit("sso.py").reply(reply)
    home.claude(project, ago=500).prompt("Fix the cart totals").edit("cart.py").reply("Fixed.")
    brief = resume(project)
    assert (brief.question, [file.path for file in brief.files]) == (None, [str(project / "cart.py")])
    assert [session.id for session in brief.candidates] == [other.id] * threads
    assert f"{other.id[:8]}  Add single sign-on" in brief.text


def test_case_14_later_turns_are_covered(home, project, resume):
    session = work(home, project, 9000)
    work(home, project, 5000, "Another task entirely")
    resume(project)
    session.time += 8000
    session.chat("Now add coupons", "Stack them?")
    assert resume(project).question.text == "Stack them?"


def test_a_quick_sync_leaves_the_rest_and_says_so(home, project, monkeypatch):
    monkeypatch.setattr(recent, "SMALL_BACKLOG", 0)
    sessions = [work(home, project, 100 * number) for number in range(1, 20)]
    work(home, home.folder("blog"), 10)
    with home.library() as holdover:
        for _ in range(2):
            holdover.sync_recent(project)
            assert len(holdover.sessions()) == recent.NEIGHBOURS
        brief = holdover.resume(cwd=project)
        assert (brief.session.id, brief.behind) == (sessions[0].id, True)
        assert "not indexed yet" in brief.text
        holdover.sync()
        assert not holdover.resume(cwd=project).behind


def test_a_quick_look_does_not_underrate_a_session(home, project, resume, monkeypatch):
    monkeypatch.setattr(recent, "SMALL_SESSION", 0)
    work(home, project, 9000)
    newer = work(home, project, 500, headless=True)
    newer.common["entrypoint"] = "cli"
    newer.prompt("Query the log").call("Bash", command="logs")
    newer.result(rows=[{"timestamp": "2020-01-01T00:00:00Z", "text": "x" * 900}] * 9)
    assert resume(project).session.id == newer.id


@pytest.mark.parametrize("remote", [True, False])
def test_an_unrelated_repository_does_not_inherit_the_sessions_of_its_path(home, repo, resume, remote):
    if remote:
        repo.git("remote", "add", "origin", "git@example.com:shop/api.git")
    former = home.claude(repo, ago=900).chat("Fix the cart", "Clamp, or raise?")
    home.sync()
    shutil.rmtree(repo.path)
    Repo.create(repo.path).commit("A blog", {"post.md": "Hello"})
    brief = resume(repo)
    assert brief.outcome == "none"
    assert "unrelated project" in home.brief(repo, session=former.id).text.splitlines()[0]
    own = work(home, repo, 100, "Write the first post")
    for _ in range(2):
        brief = resume(repo)
        assert (brief.outcome, brief.session.id, brief.candidates) == ("found", own.id, [])


def test_a_new_remote_and_an_amended_first_commit_leave_a_repository_the_same(home, repo, resume):
    session = work(home, repo, 900)
    home.sync()
    repo.git("commit", "--amend", "-qm", "Reworded")
    repo.git("gc", "-q")
    repo.git("remote", "add", "origin", "git@example.com:shop/api.git")
    brief = resume(repo)
    assert (brief.outcome, brief.session.id) == ("found", session.id)


def test_a_repository_inside_this_one_is_not_called_a_checkout_of_it(home, repo):
    home.claude(Repo.create(repo.path / "vendor" / "parser").path).chat(
        "Rewrite the parser", "Which grammar?"
    )
    text = home.brief(repo).text
    assert "another repository inside this one" in text and "another checkout" not in text
