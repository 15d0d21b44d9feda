from dataclasses import replace

import pytest

from holdover.digest.claims import Commit
from tests.checks.story import BEFORE, COMMITTED, EDITED, ENDED, LATER, STARTED, commit, edit, look, said
from tests.support.repos import Repo


@pytest.fixture(params=["files", "reftable"])
def reftable(request):
    """Each test here holds for both of git's ways to store refs."""
    if request.param == "reftable":
        request.getfixturevalue("git_tools")
    return request.param == "reftable"


@pytest.fixture
def feature(repo):
    """The session's two commits, on the branch `fix`."""
    repo.git("checkout", "-b", "fix", when=BEFORE)
    return [commit(repo, "Clamp", {"cart.py": "two"}), commit(repo, "Test it", {"t.py": ""}, COMMITTED + 9)]


@pytest.mark.parametrize("unseen", [{}, {"sha": None}, {"subject": None}, {"sha": None, "subject": None}])
def test_a_commit_is_followed_until_it_is_pushed(repo, tmp_path, unseen):
    repo.publish(tmp_path / "origin")
    own = commit(repo)
    found = look(repo, commits=[replace(own, **unseen)])
    assert (said(found), found.unpushed, found.commits_since) == ([], 1, 0)
    assert f"commit {own.sha} is on this branch, not pushed" in said(found, "holds")
    repo.git("push")
    repo.git("pack-refs", "--all")
    found = look(repo, commits=[replace(own, **unseen)])
    assert found.unpushed == 0
    assert f"commit {own.sha} is on this branch, pushed" in said(found, "holds")


@pytest.mark.parametrize("reflog", [True, False])
def test_commits_since(repo, reflog):
    own = commit(repo)
    repo.commit("Unrecorded, in the last second", when=ENDED + 1)
    repo.commit("One", when=LATER)
    last = repo.commit("Drop \x1b[2Jlegacy coupons", when=LATER)
    if not reflog:
        repo.git("reflog", "expire", "--expire=all", "--all")
    found = look(repo, commits=[own])
    assert found.checks[0].detail == f'2 commits since, the last {last[:7]} "Drop [2Jlegacy coupons"'
    assert (found.commits_since, len(said(found))) == (2, 1)


def test_old_commits_that_were_pulled_since_count(repo, tmp_path):
    other = repo.clone(tmp_path / "other")
    other.commit("Written long ago", when=BEFORE + 5)
    repo.git("pull", other, "main", when=LATER)
    assert look(repo).commits_since == 1


def test_a_commit_dated_before_the_session_is_still_found(repo):
    own = commit(repo, when=BEFORE + 1)
    assert f"commit {own.sha} is on this branch" in said(look(repo, commits=[own]), "holds")


@pytest.mark.parametrize("message", ["Clamp the total", "Reworded"])
def test_amended_since(repo, message):
    own = commit(repo, files={"cart.py": "two"})
    repo.git("commit", "--amend", "-m", message, when=LATER)
    found = look(repo, commits=[own])
    assert said(found) == [
        f"commit {own.sha} was amended or rebased, now {repo.git('rev-parse', 'HEAD')[:7]}"
    ]
    assert found.commits_since == 0


def test_what_the_session_itself_amended_or_dropped_is_no_change(repo, tmp_path):
    repo.publish(tmp_path / "origin")
    dropped = commit(repo, "Try", {"try.py": ""}, EDITED)
    repo.git("reset", "--hard", "HEAD~", when=EDITED + 1)
    first = commit(repo, files={"cart.py": "two"})
    repo.git("commit", "--amend", "-m", "Better", when=COMMITTED + 5)
    second = Commit(repo.git("rev-parse", "HEAD")[:7], "Better", 21, COMMITTED + 5)
    found = look(repo, commits=[dropped, first, second])
    assert (said(found), found.unpushed) == ([], 1)
    assert f"commit {second.sha} is on this branch, not pushed" in said(found, "holds")


def test_rebased_since(repo, feature):
    repo.git("checkout", "main", when=LATER)
    repo.commit("Upstream", {"other.py": "two"}, LATER)
    repo.git("rebase", "main", "fix", when=LATER)
    found = look(repo, branch="fix", commits=feature)
    assert f"commits {feature[1].sha}, {feature[0].sha} were amended or rebased" in said(found)
    assert found.commits_since == 1


@pytest.mark.parametrize("message", ["Fix totals (#7)\n\n* Clamp\n\n* Test it", "A new message"])
def test_squash_merged_and_the_branch_deleted(repo, feature, message):
    repo.git("checkout", "main", when=LATER)
    repo.git("merge", "--squash", "fix", when=LATER)
    squash = repo.commit(message, when=LATER)
    repo.git("branch", "-D", "fix")
    assert said(look(repo, branch="fix", commits=feature)) == [
        "now on main; the session was on fix, which is gone",
        f"commits {feature[1].sha}, {feature[0].sha} were squashed into {squash[:7]}",
    ]


def test_squash_merged_upstream_leaves_nothing_to_push(repo, feature, tmp_path):
    forge = repo.clone(tmp_path / "forge", "--branch=main")
    forge.git("merge", "--squash", "origin/fix")
    forge.commit("Fix totals (#7)", when=LATER)
    repo.git("remote", "add", "origin", forge)
    repo.git("fetch")
    found = look(repo, branch="fix", commits=feature)
    assert said(found) == [f"commits {feature[1].sha}, {feature[0].sha} were merged into origin/main"]
    assert found.unpushed == 0


def test_switched_away(repo, feature):
    repo.git("checkout", "main", when=LATER)
    for recorded in ("fix", None):
        found = look(repo, branch=recorded, commits=feature)
        assert said(found) == [
            "now on main; the session was on fix",
            f"commits {feature[1].sha}, {feature[0].sha} are on fix, not on this branch",
        ]
        assert (found.branch, found.commits_since) == ("main", 0)


def test_a_switch_by_the_session_is_no_change(repo):
    repo.git("checkout", "-b", "fix", when=EDITED)
    assert said(look(repo, branch="main")) == []


def test_reset_since(repo):
    own = commit(repo, files={"cart.py": "two"})
    repo.git("reset", "--hard", "HEAD~", when=LATER)
    assert said(look(repo, commits=[own])) == [f"commit {own.sha} is no longer on any branch"]
    assert said(look(repo))[0].startswith(f"HEAD was moved back from {own.sha}")


def test_commits_that_are_not_here(repo):
    found = look(repo, commits=[Commit("abc1234", None, 5, EDITED), Commit("--output=x", "Nope", 6, EDITED)])
    assert said(found) == ["commit abc1234 is not in this repository"]
    assert said(found, "unknown") == ['commit "Nope" was not found here']


def test_a_commit_in_another_repository_is_not_called_lost(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    found = look(repo, edits=[edit(other)], commits=[commit(other)])
    assert (said(found), said(found, "unknown")) == ([], [])
    assert any(
        detail.endswith("is on this branch") and "other: " in detail for detail in said(found, "holds")
    )


def test_rewritten_on_a_branch_that_is_not_checked_out(repo, feature):
    repo.git("commit", "--amend", "--no-edit", when=LATER)
    repo.git("checkout", "main", when=LATER)
    found = look(repo, branch="fix", commits=feature)
    assert f"commit {feature[1].sha} was rewritten on fix, not on this branch" in said(found)


def test_detached(repo):
    head = repo.git("rev-parse", "HEAD")[:7]
    repo.git("checkout", "--detach", when=LATER)
    found = look(repo)
    assert (found.branch, said(found)) == (None, [f"now detached at {head}; the session was on main"])
    assert said(look(repo, branch="HEAD", started=LATER + 5, ended=LATER + 9)) == []


def test_unborn(tmp_path):
    repo = Repo.create(tmp_path / "new")
    edits = [edit(repo)]
    found = look(repo, edits=edits, commits=[Commit(None, "Refused by a hook", 5, EDITED)])
    assert (said(found), found.uncommitted, found.commits_since) == ([], [edits[0].path], 0)
    assert "still on main (no commits yet)" in said(found, "holds")
    repo.commit("First", when=LATER)
    assert look(repo, edits=edits).commits_since == 1


def test_a_linked_worktree(repo, tmp_path):
    tree = repo.worktree(tmp_path / "tree", "fix")
    own = commit(tree, files={"cart.py": "two"})
    repo.commit("Elsewhere", when=LATER)
    found = look(tree, branch="fix", commits=[own])
    assert (said(found), found.root, found.branch) == ([], str(tree), "fix")


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick", "revert"])
def test_an_operation_in_progress(repo, feature, operation):
    repo.git("checkout", "main", when=LATER)
    repo.commit("Clash", {"cart.py": "three"}, LATER)
    repo.git(operation, "fix~", check=False)
    found = look(repo)
    assert found.operation == operation
    assert said(found)[0] == f"a {operation} is in progress, with conflicts in cart.py"
    assert not any("detached" in line for line in said(found))


def test_a_bisect_that_the_session_began_holds(repo):
    repo.git("bisect", "start")
    found = look(repo, ended=ENDED + 86400)
    assert (found.operation, said(found)) == ("bisect", [])


def test_a_stash_is_found(repo):
    edits = [edit(repo)]
    repo.git("stash")
    found = look(repo, edits=edits)
    assert (found.undone, found.stashed) == ([edits[0].path], True)


def test_a_branch_that_the_session_renamed_is_no_change(repo):
    repo.git("branch", "-m", "trunk", when=EDITED)
    assert (said(look(repo)), said(look(repo), "holds", "git")) == ([], ["still on trunk"])


def test_a_branch_that_was_renamed_since(repo):
    repo.git("branch", "-m", "trunk", when=LATER)
    assert said(look(repo)) == ["now on trunk, renamed from main"]


def test_the_session_is_found_behind_many_later_moves(repo, monkeypatch):
    monkeypatch.setattr("holdover.system.reflog.FEW", 2)
    repo.git("checkout", "-b", "fix", when=EDITED)
    for name in "abc":
        repo.git("checkout", "-b", name, when=LATER)
    assert said(look(repo)) == ["now on c; the session was on fix"]


def test_edits_that_are_committed_on_another_branch_are_not_lost(repo):
    repo.git("checkout", "-b", "feat", when=STARTED + 1)
    edits, own = [edit(repo)], commit(repo)
    repo.git("checkout", "main", when=LATER)
    found = look(repo, edits=edits, commits=[own])
    assert f"commit {own.sha} is on feat, not on this branch" in said(found)
    assert found.undone == []


def test_commits_that_the_session_squashed_are_not_lost(repo):
    commits = [commit(repo, "One", {"cart.py": "two"}), commit(repo, "Two", {"other.py": "two"})]
    repo.git("reset", "--soft", "HEAD~2", when=COMMITTED + 5)
    commits.append(commit(repo, "Both", when=COMMITTED + 6))
    found = look(repo, commits=commits)
    assert (said(found), found.lost_commits) == ([], [])
