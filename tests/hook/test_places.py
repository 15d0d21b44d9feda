"""A session belongs where it worked. Most tests ask after a full sync, a quick one, and by the hook."""

import ntpath
import re
import shutil
import time

import pytest

from holdover.find import recent
from tests.support.repos import Repo

QUESTION = "Should I round up or down?"
RULE = "From now on always use pnpm in this project."
REMOTE = "git@example.com:shop/api.git"
CONTAINER, WINDOWS = "/workspaces-of-a-container/app", "C:\\Users\\ann\\src\\app"
FILES = {"billing/invoices.py": "", "billing/rounding.py": "", "web/checkout.ts": ""}


@pytest.fixture(params=["full", "quick", "hook"])
def sees(request, home, hook, monkeypatch):
    """Whether whoever starts in a folder is given the session that asked QUESTION, as that project's."""
    monkeypatch.setattr(recent, "SMALL_BACKLOG", 0)

    def sees(cwd):
        if request.param == "hook":
            told = hook(cwd)
            hook.settle()
            return QUESTION in told
        with home.library() as holdover:
            holdover.sync() if request.param == "full" else holdover.sync_recent(cwd)
            brief = holdover.resume(cwd=cwd)
        return brief.outcome == "found" and QUESTION in brief.text

    return sees


@pytest.fixture
def shop(repo):
    repo.commit("Add billing", FILES, when=time.time() - 9000)
    return repo


@pytest.fixture
def blog(home):
    made = Repo.create(home.path / "code/blog")
    made.commit("Start the blog", {"README.md": "", "main.py": "", "feeds.py": "", "posts.py": ""})
    return made


def edits(session, *names):
    session.prompt("Fix the rounding")
    for name in names:
        path = ntpath.normpath(f"{session.cwd}/{name}") if "\\" in session.cwd else f"{session.cwd}/{name}"
        session.call("Edit", file_path=path, old_string="a", new_string="b").result()
    return session


def change_folder(home, session, folder):
    """As Claude Code's /cd does."""
    moved = home.claude(folder, id=session.id).path
    moved.parent.mkdir(exist_ok=True)
    session.path, session.cwd = session.path.rename(moved), str(folder)
    return session.raw({"type": "relocated", "sessionId": session.id, "relocatedCwd": str(folder)})


def memories(home, cwd):
    with home.library() as holdover:
        return [memory.text for memory in holdover.memories(cwd)]


def keep(home, session):
    with home.library() as holdover:
        holdover.sync()
        holdover.keep(session.id)


@pytest.mark.parametrize("path", [CONTAINER, WINDOWS])
def test_case_66_its_remote_ties_a_session(home, shop, blog, sees, path):
    shop.git("remote", "add", "origin", REMOTE)
    home.claude(shop, ago=8000).chat("Fix the cart")
    home.codex(path, meta={"git": {"repository_url": REMOTE}}).chat("Fix the rounding", QUESTION)
    assert sees(shop)
    assert not sees(blog)


@pytest.mark.parametrize("path", [CONTAINER, WINDOWS])
def test_case_66_its_edits_tie_a_session(home, shop, blog, sees, path):
    home.claude(shop, ago=8000).chat("Fix the cart")
    edits(home.claude(path), "billing/invoices.py", "billing/rounding.py").reply(QUESTION)
    assert not sees(blog)
    assert sees(shop)


@pytest.mark.parametrize("quietly", [False, True])
def test_case_66_its_commit_ties_the_session_of_a_removed_worktree(home, shop, blog, sees, quietly):
    tree = shop.worktree(home.path / "code/hotfix", "hotfix")
    subject = "Round the totals half up"
    sha = tree.commit(subject, {"half_up.py": ""}, when=time.time() - 3595)
    session = edits(home.claude(tree), "half_up.py")
    session.run(f"git commit -qam '{subject}'") if quietly else session.run(
        f"git commit -am '{subject}'", f"[hotfix {sha[:7]}] {subject}"
    )
    session.reply(QUESTION)
    shop.git("worktree", "remove", tree)
    assert not sees(blog)
    assert sees(shop)


def test_case_66_files_that_only_its_branch_has_tie_a_session(home, shop):
    tree = shop.worktree(home.path / "code/hotfix", "hotfix")
    tree.commit("Its user's commit", {"half_up.py": "", "bankers.py": ""})
    edits(home.claude(tree, branch="hotfix"), "half_up.py", "bankers.py").reply(QUESTION)
    shop.git("worktree", "remove", tree)
    assert home.brief(shop).outcome == "found"


def test_case_66_a_commit_that_is_fetched_later_ties_a_session(home, shop):
    there = shop.clone(home.path / "container")
    sha = there.commit("Round half up", {"half_up.py": ""})
    session = home.claude(CONTAINER).prompt("Fix the rounding")
    session.run("git commit -am 'Round half up'", f"[main {sha[:7]}] Round half up").reply(QUESTION)
    assert home.brief(shop).outcome == "elsewhere"
    shop.git("pull", "-q", there, "main")
    assert home.brief(shop).outcome == "found"


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("/not-here/shop-api", []),
        ("/not-here/shop-api", ["README.md"]),
        (CONTAINER, ["cart.py"]),
        (CONTAINER, ["cart.py", "billing/invoices.py", "feeds.py", "posts.py"]),
    ],
)
def test_case_66_weak_evidence_ties_nothing(home, shop, path, names):
    edits(home.claude(path), *names).reply(QUESTION)
    assert home.brief(shop).outcome == "elsewhere"


def test_case_66_one_file_counts_with_the_folders_name(home, shop):
    edits(home.claude("/not-here/shop-api"), "cart.py").reply(QUESTION)
    assert home.brief(shop).outcome == "found"


def test_case_66_files_do_not_count_against_another_remote_or_a_twin(home, shop):
    shop.git("remote", "add", "origin", REMOTE)
    home.claude(CONTAINER, ago=9000).chat("Explain the build")
    fork = home.codex(CONTAINER, meta={"git": {"repository_url": "git@example.com:other/api.git"}})
    fork.prompt("Fix the rounding").edit("cart.py").edit("billing/invoices.py").reply(QUESTION)
    assert home.brief(shop).outcome == "elsewhere"
    twin = Repo.create(home.path / "code/twin")
    twin.commit("From the template", FILES)
    home.claude(twin).chat("Rename it")
    edits(home.claude(CONTAINER), *FILES).reply(QUESTION)
    assert home.brief(shop).outcome == "elsewhere"


def test_case_66_one_path_can_stand_for_two_projects(home, shop, blog):
    shop.git("remote", "add", "origin", REMOTE)
    ours = home.codex(CONTAINER, ago=5000, meta={"git": {"repository_url": REMOTE}}).chat(RULE)
    keep(home, ours)
    assert home.brief(shop).session.id == ours.id
    theirs = edits(home.claude(CONTAINER), "feeds.py", "posts.py").reply("Fixed.")
    home.claude(CONTAINER, ago=100).chat("Explain monads")
    assert [session.id for session in home.sessions(shop)] == [ours.id]
    assert [session.id for session in home.sessions(blog)] == [theirs.id]
    assert (len(memories(home, shop)), memories(home, blog)) == (1, [])


def test_case_66_a_tied_session_is_checked_here_and_stays_tied(home, shop):
    session = edits(home.claude(f"{CONTAINER}/billing"), "invoices.py", "rounding.py").reply("Fixed.")
    for _ in range(2):
        brief = home.brief(shop)
        assert (brief.outcome, brief.session.cwd) == ("found", f"{shop}/billing")
        assert {file.path for file in brief.files} == {
            f"{shop}/billing/{n}.py" for n in ("invoices", "rounding")
        }
        assert f"It ran in {CONTAINER}/billing" in brief.text
        session.chat("And the tax?", QUESTION)
    with home.library() as holdover:
        holdover.repair()
    assert home.brief(shop).outcome == "found"


def test_case_66_a_tied_session_joins_its_thread_here(home, shop):
    first = home.claude(shop, branch="half-up", ago=5000).prompt("Round invoices half up").edit("cart.py")
    first.reply("The cart is done; the invoices are next.")
    later = home.claude(CONTAINER, branch="half-up").prompt("continue")
    later.edit("billing/invoices.py").edit("billing/rounding.py").reply(QUESTION)
    home.sync()
    assert sorted(home.brief(shop).thread.sessions) == sorted([first.id, later.id])


@pytest.mark.parametrize("kept_first", [False, True])
def test_case_66_its_memories_apply_here(home, hook, shop, blog, kept_first):
    session = edits(home.claude(CONTAINER).chat(RULE), *FILES).reply("Fixed.")
    if not kept_first:
        home.brief(shop)
    keep(home, session)
    assert "pnpm" in hook(shop)
    assert memories(home, blog) == []


@pytest.mark.parametrize("indexed_before", [False, True])
def test_case_66_a_session_moves_with_cd(home, shop, blog, sees, indexed_before):
    session = edits(home.claude(blog), "feeds.py").reply("Fixed.")
    if indexed_before:
        home.sync()
    edits(change_folder(home, session, shop), "cart.py").reply(QUESTION)
    assert sees(shop)
    assert not sees(blog)
    assert home.sync().errors == []


@pytest.mark.parametrize("indexed_before", [False, True])
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_case_66_a_session_moves_with_a_resume(home, shop, blog, sees, agent, indexed_before, monkeypatch):
    monkeypatch.setattr("holdover.store.survey.SETTLED", 0)
    home.claude(shop, ago=8000).chat("Fix the cart")
    session = getattr(home, agent)(blog).chat("Fix the feed")
    if indexed_before:
        home.sync()
    session.cwd = str(shop)
    if agent == "codex":
        session.row("turn_context", cwd=session.cwd)
    session.prompt("Now the rounding").edit("cart.py").reply(QUESTION)
    assert sees(shop)
    assert not sees(blog)


def test_case_66_a_shells_cd_or_a_resume_that_works_on_the_old_files_is_no_move(home, shop, blog):
    wandering = home.claude(shop).prompt("Compare it with the blog").call("Bash", command=f"cd {blog}")
    wandering.cwd = str(blog)
    wandering.result().reply("They differ.").chat("How?")
    resumed = home.claude(shop).chat("Fix the cart")
    resumed.cwd = str(blog)
    resumed.prompt("Go on").edit(shop.path / "cart.py").reply("Fixed.")
    from_home = home.claude(shop).chat("Fix the tax")
    from_home.cwd = str(home.path)
    from_home.chat("Go on with the tax")
    assert [session.cwd for session in home.sessions(shop)] == [str(shop)] * 3


def test_case_66_a_session_that_enters_a_worktree_is_checked_there(home, shop):
    tree = shop.worktree(shop.path / ".claude/worktrees/feat", "worktree-feat")
    session = home.claude(shop, branch="main").prompt("Fix the rounding").call("EnterWorktree")
    change_folder(home, session, tree).common["gitBranch"] = "worktree-feat"
    session.result().edit("cart.py").reply(QUESTION)
    brief = home.brief(shop)
    assert (brief.session.cwd, brief.session.branch) == (str(tree), "worktree-feat")
    assert not re.search(r"\bmain\b", brief.text)
    assert "relocated" not in home.run("doctor").stdout


def test_case_66_a_memory_is_of_the_project_where_it_was_said(home, shop, blog):
    session = home.claude(blog).chat(RULE)
    change_folder(home, session, shop).chat("From now on never push to main in this project.")
    keep(home, session)
    assert [["pnpm" in text for text in memories(home, cwd)] for cwd in (blog, shop)] == [[True], [False]]


def test_case_66_a_move_into_an_excluded_folder_is_not_followed(home, shop, blog):
    home.configure(f'exclude = ["{blog}"]')
    session = home.claude(shop).chat("Fix the cart")
    change_folder(home, session, blog).chat("Draft the resignation")
    assert home.brief(shop).session.id == session.id
    assert b"resignation" not in home.stored_bytes()


@pytest.mark.parametrize("how", ["moved", "tied"])
def test_case_66_excluding_the_folder_where_it_began_hides_a_session(home, shop, blog, sees, how):
    session = home.claude(blog if how == "moved" else CONTAINER).chat("Draft the resignation")
    first = session.cwd
    edits(change_folder(home, session, shop) if how == "moved" else session, *FILES).reply(QUESTION)
    assert sees(shop)
    home.configure(f'exclude = ["{first}"]')
    assert not sees(shop)


def test_case_66_a_tied_session_is_set_aside_with_its_repository(home, shop):
    session = edits(home.claude(CONTAINER), *FILES).reply(QUESTION)
    assert home.brief(shop).outcome == "found"
    shutil.rmtree(shop)
    Repo.create(shop.path).commit("Another project", {"posts.py": ""})
    assert home.brief(shop).outcome == "none"
    session.chat("And the tax?")
    assert home.brief(shop).outcome == "none"


def move_home(home):
    old = str(home.path)
    home.path = home.path.rename(home.path.with_name("new-home"))
    home.data = home.path / "holdover"
    home.env = {name: value.replace(old, str(home.path)) for name, value in home.env.items()}


def test_case_66_a_moved_home_keeps_its_plain_folders_history(home, sees):
    notes = home.folder("notes")
    session = home.claude(notes).chat(RULE).chat("Fix the rounding", QUESTION)
    home.folder("other/notes")
    keep(home, session)
    move_home(home)
    assert sees(home.path / "notes")
    assert not sees(home.path / "other/notes")
    assert len(memories(home, home.path / "notes")) == 1


@pytest.mark.parametrize(
    ("old", "now", "found"),
    [
        ("/Users/ann/writing/thesis", "writing/thesis", True),
        ("C:\\Users\\ann\\writing\\thesis", "writing/thesis", True),
        ("/home/node-of-a-container/app", "app", False),
        ("/mnt/not-here/writing/thesis", "writing/thesis", False),
    ],
)
def test_case_66_transcripts_that_came_from_another_home(home, sees, old, now, found):
    home.claude(old).chat("Fix the rounding", QUESTION)
    assert sees(home.folder(now)) == found
