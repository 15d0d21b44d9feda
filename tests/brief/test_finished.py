"""Work is called finished only where git shows it to stand. The session's git commands are really run."""

import json
import os
import shlex
import shutil

import pytest

from holdover.system.git import Git
from tests.support.repos import Repo

FINISHED = "The work looks finished"
COMMIT, PUSH = "git commit -am Clamp", "git push"
REVERT = "git revert --no-edit HEAD"
ASK = "Ask the user how to go on: the session's commit"
OTHER = ["@lib/tax.py", "git commit -am Tax"]


class Scene:
    def __init__(self, home, repo, cwd=None):
        self.home, self.repo = home, repo
        self.session = home.claude(cwd or repo, branch=None if cwd else "main").prompt("Fix the total")

    def play(self, *acts):
        """`@name` edits a file, `test` passes the tests, and the rest are git commands."""
        session = self.session
        for act in acts:
            if act == "test":
                session.run("pytest -q", "3 passed")
            elif act.startswith("@"):
                path = os.path.normpath(self.repo.path / act[1:])
                session.edit(path)
                self.repo.write(path, f"changed at {session.time}\n", when=session.time)
            else:
                session.run(act, self.repo.git(*shlex.split(act)[1:], when=session.time + 1))
            self.date(session.time)
        session.reply("Fixed.")
        return self

    def later(self, *commands):
        for command in commands:
            self.repo.git(*shlex.split(command)[1:])
        return self

    def date(self, when):
        """Give what git has just written the session's time."""
        for folder, folders, files in os.walk(self.repo.path.parent):
            folders[:] = [name for name in folders if not name.endswith(".git")]
            for path in (folder, *(os.path.join(folder, name) for name in files)):
                if os.lstat(path).st_mtime > when + 60:
                    os.utime(path, (when, when))

    def brief(self):
        return self.home.brief(self.repo)

    def step(self):
        return self.brief().next_step.text


@pytest.fixture
def repo(home):
    repo = Repo.create(home.path / "code" / "shop")
    repo.commit("Start", {"cart.py": "one\n", "lib/tax.py": "one\n"}, when=1_700_000_000)
    repo.publish(home.path / "origin.git")
    return repo


@pytest.fixture
def scene(home, repo):
    return Scene(home, repo)


@pytest.mark.parametrize(
    ("acts", "later", "step"),
    [
        ([COMMIT], ["git reset --hard origin/main"], "Find out what became of commit"),
        ([COMMIT, "git reset --hard HEAD~"], [], "Find out what became of commit"),
        ([COMMIT, PUSH], ["git revert --no-edit HEAD"], "Look over cart.py"),
        ([COMMIT, "git push --dry-run"], [], "Push: 1 of"),
        (
            ["git checkout -b fix", COMMIT, "git push origin fix"],
            ["git checkout main"],
            "Go back to the branch",
        ),
        ([], ["git stash"], "Restore the session's edits to cart.py"),
        ([], ["git checkout ."], "Find out what became of the session's edits to cart.py"),
        (["git stash"], [], "Restore the session's edits to cart.py"),
        (["git stash", "@lib/tax.py", "test", COMMIT, PUSH], [], "Restore the session's edits to cart.py"),
        (["git stash", "git stash drop"], [], "Redo the session's edits to cart.py"),
        (["git checkout -- ."], [], "Redo the session's edits to cart.py"),
        (["git checkout cart.py"], [], "Find out what became of the session's edits to cart.py"),
        (["git rm -f cart.py"], [], "Commit the changes to cart.py"),
        ([COMMIT, PUSH, "git mv lib core"], [], "Commit the changes to core"),
        (["git stash", "git stash pop", COMMIT, PUSH], [], FINISHED),
        (["@lib/tax.py", "git restore lib/tax.py", COMMIT, PUSH], [], FINISHED),
        ([COMMIT, PUSH, "git reset --hard origin/main"], [], FINISHED),
    ],
)
def test_the_step_follows_what_became_of_the_work(scene, acts, later, step):
    assert scene.play("@cart.py", "test", *acts).later(*later).step().startswith(step)


def test_a_branch_that_the_session_squashed_and_deleted_is_not_lost(scene):
    scene.play("git checkout -b fix", "@cart.py", "test", COMMIT, "git checkout main")
    scene.play("git merge --squash fix", "git commit -m Totals", "git branch -D fix", PUSH)
    assert scene.step().endswith("its commits are pushed.")


def test_a_stash_of_the_sessions_own_is_a_caution_and_an_open_loop(home, scene):
    text = scene.play("@cart.py", "test", "git stash").brief().text
    assert "Caution  `git stash` took uncommitted edits away" in text
    assert "no changes found since" not in text
    (loop,) = home.sessions(open=True)
    assert loop.next_step.text.endswith("they are in `git stash`.")


def test_lost_work_gets_a_whole_brief_from_the_hook(home, scene):
    scene.play("@cart.py", "test", COMMIT).later("git reset --hard origin/main")
    event = {
        "session_id": "new",
        "cwd": str(scene.repo),
        "hook_event_name": "SessionStart",
        "source": "startup",
    }
    home.sync()
    told = home.run("hook", "claude-code", stdin=json.dumps(event)).stdout
    assert "Next step? Find out what became of commit" in told


@pytest.mark.parametrize("start", ["-b fix", "--detach"])
def test_work_in_another_worktree(home, scene, start):
    scene.play(f"git worktree add {start} ../fix", "@../fix/cart.py", "test")
    assert scene.step() == "Commit the changes to ~/code/fix/cart.py."
    assert [loop.need for loop in home.sessions(open=True)] == ["uncommitted"]
    assert scene.play("git -C ../fix commit -am Clamp").step().startswith("Push: 1 of")


def test_a_submodules_commit_is_not_pushed_with_its_parent(home, scene):
    library = Repo.create(home.path / "library")
    library.commit("Start", {"sum.py": "one\n"}, when=1_700_000_000)
    scene.play(f"git submodule add {library.path.as_uri()} vendor", "@vendor/sum.py", "test")
    brief = scene.play("git -C vendor commit -am Sum", COMMIT, PUSH).brief()
    assert brief.next_step.text.startswith("Push: 1 of")
    assert "(pushed)" not in brief.text


def test_a_session_started_above_the_repository(home, repo):
    scene = Scene(home, repo, cwd=home.path).play("@cart.py", "test")
    assert scene.step() == "Commit the changes to code/shop/cart.py."
    assert len(home.sessions(open=True)) == 1
    brief = scene.play(f"git -C {shlex.quote(str(repo))} commit -am Clamp").brief()
    assert brief.next_step.text.startswith("Push: 1 of")
    assert "changed" not in [check.verdict for check in brief.checks]


@pytest.mark.parametrize(("acts", "step"), [([COMMIT], FINISHED), ([], "Find out what became of the")])
def test_a_removed_worktree_is_checked_in_the_main_checkout(home, repo, acts, step):
    tree = repo.worktree(repo.path / ".worktrees" / "fix", "fix")
    Scene(home, tree, cwd=tree).play("@cart.py", "test", *acts)
    home.sync()
    for command in (["merge", "fix"], ["push"], ["worktree", "remove", "-f", tree]):
        repo.git(*command)
    assert home.brief(repo).next_step.text.startswith(step)


def test_nothing_is_finished_if_git_cannot_tell(scene):
    scene.play("@cart.py", "test", COMMIT, PUSH).repo.write(".git/index", "not an index")
    assert scene.step().startswith("Check `git status`")


def test_ordinary_finished_work_costs_six_git_processes(scene, monkeypatch):
    monkeypatch.setattr("holdover.system.repo.REMEMBERED_SECONDS", float("inf"))
    scene.play("@cart.py", "test", COMMIT, PUSH).home.sync()
    started, start = [], Git.start
    monkeypatch.setattr(Git, "start", lambda *args, **named: started.append(args) or start(*args, **named))
    assert scene.step().startswith(FINISHED)
    assert len(started) == 6


@pytest.mark.parametrize(
    "command", ["rm scratch/*.py", "rm -f */t?.py", "rm scratch/t{1,2}.py", "rm -r *cr*"]
)
def test_what_the_session_removed_by_a_pattern_is_no_change(home, repo, command):
    home.claude(repo).prompt("Try it").edit("scratch/t1.py").run(command).reply("It works.")
    assert "changed" not in [check.verdict for check in home.brief(repo).checks]


@pytest.mark.parametrize(
    ("command", "deploys"),
    [
        ("npm publish --dry-run", False),
        ("kubectl apply --dry-run=client -f k.yaml", False),
        ("npm run deploy:dry", False),
        ("DRY_RUN=1 ./deploy.sh", False),
        ("make -n deploy", False),
        ("ansible-playbook site.yml --check", False),
        ("kubectl apply --dry-run=none -n laundry -f k.yaml", True),
        ("DRY_RUN=0 ./deploy.sh", True),
    ],
)
def test_a_dry_run_is_no_deploy(home, repo, command, deploys):
    home.claude(repo).prompt("Ship it").run(command, "ok").reply("That went well.")
    assert ("deploy succeeded" in home.brief(repo).text) == deploys


@pytest.mark.parametrize(
    ("command", "output", "tests", "failed"),
    [
        ("pytest -q && git push", "3 passed\nfatal: no upstream branch", "passed", "git push"),
        ("pytest -q && git push", "fatal: bad object\n1 failed", "failed", "pytest -q"),
        ("git pull && pytest -q", "fatal: unable to access", "gave no result", "git pull && pytest -q"),
        ("pytest -q | grep FAILED", "", "gave no result", None),
    ],
)
def test_a_chain_fails_where_its_output_says(home, repo, command, output, tests, failed):
    home.claude(repo).prompt("Ship it").run(command, output, exit=1).reply("That is how it stands.")
    brief = home.brief(repo)
    assert f"tests {tests} (#" in brief.text
    assert ("pytest -q (failed" in brief.text) == (tests == "failed")
    assert [error.text.partition(" … ")[0] for error in brief.errors] == [failed] * bool(failed)


@pytest.mark.parametrize(
    ("acts", "step"),
    [
        ([REVERT, PUSH], ASK),
        ([PUSH, REVERT], "Push: 1 of"),
        (["git revert -n HEAD", "git commit -m 'Back it out'", PUSH], ASK),
        ([*OTHER, "test", "git revert --no-edit HEAD~", PUSH], ASK),
        ([REVERT, *OTHER, "test", PUSH], FINISHED),
        ([REVERT, REVERT, PUSH], FINISHED),
    ],
)
def test_work_that_the_session_reverted_is_not_finished(scene, acts, step):
    assert scene.play("@cart.py", "test", COMMIT, *acts).step().startswith(step)


def test_a_revert_is_told_and_the_earlier_tests_do_not_stand(scene):
    text = scene.play("@cart.py", "test", COMMIT, REVERT, PUSH).brief().text
    revert, commit = (sha[:7] for sha in scene.repo.git("rev-list", "-2", "HEAD").split())
    assert f"commit {commit} was reverted by {revert}" in text
    assert "but cart.py changed later in the session" in text
    scene.home.sync()
    shutil.rmtree(scene.repo.path)
    assert scene.home.brief(session=scene.session.id).next_step.text.startswith(ASK)


@pytest.mark.parametrize(
    ("acts", "stands"),
    [
        ([COMMIT, "git merge --no-edit theirs"], False),
        ([COMMIT, "git rebase theirs"], False),
        (["git checkout -b fix", COMMIT, "git checkout main", "git merge fix"], True),
        ([COMMIT, "git reset --soft HEAD~", COMMIT], True),
    ],
)
def test_tests_stand_only_if_git_left_the_files_as_they_were(home, repo, acts, stands):
    repo.git("checkout", "-b", "theirs", when=1_700_000_100)
    repo.commit("Tax", {"lib/tax.py": "two\n"}, when=1_700_000_100)
    repo.git("checkout", "main", when=1_700_000_100)
    brief = Scene(home, repo).play("@cart.py", "test", *acts, PUSH).brief()
    assert ("no changes found since" in brief.text) == ("tests passed" in brief.next_step.text) == stands


@pytest.mark.parametrize("in_git", [True, False])
def test_a_script_that_rewrites_a_file_after_the_tests(home, repo, in_git):
    scene = Scene(home, repo if in_git else Repo(home.folder("code/plain")))
    scene.session = session = home.claude(scene.repo, branch="main" if in_git else None).prompt("Tidy up")
    session.run("pytest -q", "3 passed").reply("They pass.").prompt("Go on").run("python codemod.py")
    scene.repo.write("lib/tax.py", "rewritten\n", when=session.time)
    session.reply("Done.")
    text = scene.brief().text
    assert "but lib/tax.py changed later in the session" in text
    assert "no file was edited" not in text


def test_outside_a_repository_any_file_can_outdate_the_tests(home):
    folder = Repo(home.folder("code/plain"))
    folder.write("lib/tax.py", when=1_700_000_000)
    home.claude(folder, branch=None).prompt("Do the tests pass?").run("pytest -q", "3 passed").reply("Yes.")
    for generated in (".cache/x", "lib/__pycache__/tax.pyc"):
        folder.write(generated)
    text = home.brief(folder).text
    assert "no changes found since" in text
    assert "no file was edited" in text
    os.utime(folder.path / "lib/tax.py")
    assert "but lib/tax.py has changed since" in home.brief(folder).text


@pytest.mark.parametrize("whole", [True, False])
def test_a_squash_with_a_new_message_onto_a_branch_that_had_moved_on(home, repo, whole):
    acts = ["git checkout -b fix", "@cart.py", COMMIT, "@cart.py", "@größe.py", "test", "git add .", COMMIT]
    scene = Scene(home, repo).play(*acts).later("git checkout main")
    repo.commit("Tax", {"lib/tax.py": "two\n"})
    repo.git("merge", "--squash", "fix")
    repo.commit("Totals (#12)", {} if whole else {"cart.py": "another way\n"})
    text = scene.later("git branch -D fix", PUSH).brief().text
    assert ("were squashed into" in text, "what became of commit" in text) == (whole, not whole)


def test_git_am_is_not_called_a_rebase(home, scene):
    scene.play("@cart.py", "test", COMMIT)
    patch = scene.repo.git("format-patch", "-1", "-o", home.path)
    scene.repo.git("am", patch, check=False)
    assert scene.step() == "Finish or abort the git am that is in progress."
