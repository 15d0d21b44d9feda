import os
import sys
from dataclasses import replace

import pytest

from holdover.digest.claims import Edit, Mention, Run
from tests.checks.story import BEFORE, EDITED, ENDED, LATER, commit, edit, look, said, states, touch
from tests.support.repos import Repo

TESTS = Run("tests", "pytest -q", True, 30, EDITED + 50)


def test_the_sessions_own_work_is_no_change(repo):
    edits = [edit(repo), edit(repo, "new/deep/file.py"), edit(repo, "debug.log")]
    repo.write("other.py", "formatted", ENDED + 1)
    found = look(repo, edits=edits, runs=[TESTS])
    assert said(found) == said(found, "unknown") == []
    assert states(found) == ["unchanged"] * 3
    assert found.uncommitted == [edits[0].path, edits[1].path]
    assert (found.here, found.root, found.branch) == (True, str(repo), "main")
    assert (found.commits_since, found.stale_runs, found.unpushed) == (0, ["tests"], None)
    assert "uncommitted: cart.py, new/deep/file.py, other.py" in said(found, "holds")


def test_a_deleted_file_is_named_and_is_not_left_to_commit(repo):
    edits = [edit(repo), edit(repo, "new.py")]
    for each in edits:
        os.remove(each.path)
    found = look(repo, edits=edits)
    assert states(found) == ["deleted", "deleted"]
    assert said(found) == ["edited by the session, now gone: cart.py, new.py"]
    assert found.uncommitted == []
    assert not any("uncommitted" in check.detail for check in found.checks)


def test_a_file_that_the_session_removed_is_a_change_only_if_it_is_back(repo):
    removal = Edit(str(repo.path / "cart.py"), 10, EDITED, removed=True)
    os.remove(removal.path)
    found = look(repo, edits=[removal], runs=[TESTS])
    assert (states(found), said(found)) == (["deleted"], [])
    repo.git("checkout", "cart.py")
    assert said(look(repo, edits=[removal])) == ["removed by the session, now back: cart.py"]


def test_a_committed_file_is_compared_by_content(repo):
    edits = [edit(repo), edit(repo, "other.py")]
    commit(repo)
    touch(edits[0].path)
    repo.write("other.py", "owt", LATER)
    found = look(repo, edits=edits)
    assert states(found) == ["unchanged", "changed"]
    assert said(found) == ["changed since: other.py"]


def test_a_fresh_clone_changes_only_what_later_commits_changed(repo, tmp_path):
    edit(repo), edit(repo, "other.py")
    own = commit(repo)
    repo.commit("Later", {"other.py": "three"}, LATER)
    clone = repo.clone(tmp_path / "clone")
    edits = [Edit(str(clone.path / name), 10, EDITED) for name in ("cart.py", "other.py")]
    found = look(clone, edits=edits, commits=[own])
    assert (states(found), found.commits_since, found.unpushed) == (["unchanged", "changed"], 1, 0)


def test_undoing_a_commit_leaves_its_files_unchanged(repo):
    edits = [edit(repo)]
    commit(repo)
    repo.git("reset", "HEAD~", when=LATER)
    touch(edits[0].path)
    found = look(repo, edits=edits)
    assert (states(found), found.uncommitted) == (["unchanged"], [edits[0].path])


def test_discarded_edits_are_noticed(repo):
    edits = [edit(repo)]
    repo.git("stash")
    found = look(repo, edits=edits)
    assert said(found) == ["the session's uncommitted edits are no longer in cart.py"]


def test_an_uncommitted_file_is_judged_by_its_time_and_says_so(repo):
    edits = [edit(repo)]
    repo.write("cart.py", "three", LATER)
    assert said(look(repo, edits=edits)) == ["changed since, going by file times: cart.py"]


def test_a_file_that_git_rewrote_is_unknown_if_the_sessions_version_was_never_recorded(repo):
    edits = [edit(repo)]
    repo.git("checkout", "-b", "side", when=LATER)
    repo.commit("Save", when=LATER)
    repo.git("checkout", "main")
    repo.git("merge", "side")
    assert states(look(repo, edits=edits)) == ["unknown"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
@pytest.mark.parametrize(
    "name", ["a b.py", "-rf", ":(top)*", "new\nline", "\x1b[2J", "购物车.py", "\udcff", ":1 x"]
)
def test_odd_names(repo, name):
    edits = [edit(repo, name)]
    assert look(repo, edits=edits).uncommitted == [edits[0].path]
    commit(repo)
    touch(edits[0].path)
    assert states(look(repo, edits=edits)) == ["unchanged"]
    repo.write(name, "three", LATER)
    assert said(look(repo, edits=edits))[0].startswith("changed since: ")


def test_many_files_make_one_short_line(repo):
    edits = [edit(repo, f"f{n}.py") for n in range(250)]
    commit(repo)
    for each in edits:
        touch(each.path)
    assert set(states(look(repo, edits=edits))) == {"unchanged"}
    for each in edits:
        os.remove(each.path)
    assert said(look(repo, edits=edits)) == [
        "edited by the session, now gone: f0.py, f1.py, f2.py and 247 more"
    ]


def test_a_subfolder_reached_through_a_link(repo, tmp_path):
    edit(repo, "pkg/a.py")
    (tmp_path / "link").symlink_to(repo.path)
    path = str(tmp_path / "link/pkg/a.py")
    found = look(tmp_path / "link/pkg", edits=[Edit(path, 10, EDITED)])
    assert (found.root, found.uncommitted, found.files[0].path) == (str(repo), [path], path)
    assert "uncommitted: pkg/a.py" in said(found, "holds")


def test_edits_outside_the_project_do_not_make_tests_stale(repo, tmp_path):
    note = tmp_path / "note.md"
    note.write_text("written now")
    edits = [Edit(str(note), 40, EDITED), Edit("bad\0name", 41, EDITED)]
    found = look(repo, edits=edits, runs=[TESTS])
    assert (states(found), found.uncommitted, found.stale_runs) == (["changed", "unknown"], [], [])


def test_edits_in_a_submodule(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit("Start", {"lib.py": "one"}, BEFORE)
    repo.git("submodule", "add", library, "vendor", when=BEFORE)
    repo.commit("Add the library", when=BEFORE)
    edits = [edit(repo, "vendor/lib.py")]
    assert look(repo, edits=edits).uncommitted == [edits[0].path]


def test_an_ignored_file_is_not_taken_for_a_discarded_edit(repo):
    edits = [edit(repo, "debug.log")]
    touch(edits[0].path)
    assert said(look(repo, edits=edits)) == ["changed since, going by file times: debug.log"]


def test_a_repository_of_dotfiles_does_not_list_the_home_folder(repo, monkeypatch):
    monkeypatch.setenv("HOME", str(repo))
    monkeypatch.setenv("USERPROFILE", str(repo))
    repo.write("Downloads/film.mp4", when=LATER)
    edits = [edit(repo)]
    found = look(repo, edits=edits)
    assert (said(found), found.uncommitted) == ([], [edits[0].path])


def test_a_folder_that_is_no_repository(tmp_path):
    folder = Repo(tmp_path)
    edits = [edit(folder), edit(folder, "other.py")]
    touch(edits[1].path)
    found = look(folder, branch=None, edits=edits, runs=[TESTS])
    assert (states(found), found.root, found.uncommitted) == (["unchanged", "changed"], None, None)
    assert found.stale_runs == ["tests"]
    assert "git" not in {check.kind for check in found.checks}
    assert said(look(folder)) == ["the folder is not a git repository now"]


@pytest.mark.parametrize("folder", ["/no/such/folder", "Q:\\code\\shop", "", ".", "/a\0b"])
def test_a_folder_that_is_not_here_gets_one_line(folder):
    found = look(
        folder,
        edits=[Edit(folder + "/a.py", 1, EDITED)],
        runs=[TESTS],
        urls=[Mention("http://localhost/", 2)],
        verify=[sys.executable, "-c", ""],
    )
    assert [(check.kind, check.verdict) for check in found.checks] == [("cwd", "unknown")]
    assert (found.here, states(found), found.verified) == (False, ["unknown"], None)


def test_a_failure_that_nothing_has_changed_holds(repo):
    found = look(repo, runs=[replace(TESTS, passed=False), Run("build", "make", None, 31, EDITED)])
    assert said(found, "holds", "tests") == ["tests failed (#30); no changes found since"]
    assert said(found, "unknown") == ["build gave no result (#31)"]


def test_the_sessions_later_edits_make_a_run_stale_without_being_a_change(repo):
    found = look(repo, edits=[edit(repo, at=35)], runs=[TESTS, Run("build", "make", True, 40, ENDED)])
    assert (found.stale_runs, said(found)) == (["tests"], [])
    assert said(found, "holds", "tests") == ["tests passed (#30), but the session then edited cart.py"]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("removed", [False, True])
def test_any_later_change_makes_a_run_stale(repo, committed, removed):
    path = repo.write("other.py", "two", LATER)
    if removed:
        os.remove(path)
    if committed:
        repo.commit("Later", when=LATER)
    found = look(repo, runs=[TESTS])
    assert said(found, kind="tests") == ["tests passed then (#30), but other.py has changed since"]
    assert found.stale_runs == ["tests"]


def test_committing_what_the_session_left_does_not_make_a_run_stale(repo):
    edits = [edit(repo)]
    repo.write("other.py", "by a shell command", EDITED)
    repo.commit("Save", when=LATER)
    found = look(repo, edits=edits, runs=[TESTS])
    assert (states(found), found.stale_runs, found.uncommitted, found.commits_since) == (
        ["unchanged"],
        [],
        [],
        1,
    )


def test_artifacts(repo):
    kept, redone = repo.write("a.log", when=EDITED), repo.write("b.log", when=LATER)
    found = look(repo, artifacts=[Mention(kept, 1), Mention(redone, 2), Mention(str(repo.path / "c.png"), 3)])
    assert said(found, "holds", "artifact") == ["still on disk: a.log (#1)"]
    assert said(found) == ["no longer on disk: c.png (#3)", "on disk, but rewritten since: b.log (#2)"]
