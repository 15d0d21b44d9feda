"""Git writes nothing, runs nothing that a repository names, and is never waited for too long."""

import os
import subprocess
import sys
import time

import pytest

from holdover.digest.claims import Commit, Run
from holdover.system.processes import alive
from tests.checks.story import BEFORE, COMMITTED, EDITED, LATER, commit, edit, look, said, states, touch
from tests.support.repos import Repo

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")

TESTS = Run("tests", "pytest", True, 30, EDITED)


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def trap(tmp_path):
    """A program that leaves the file `ran` beside itself."""
    return script(tmp_path / "trap", f"touch '{tmp_path}/ran'")


@pytest.fixture
def busy(repo):
    """Claims that make the checks ask git everything they can."""
    repo.write(".gitattributes", "*.py filter=x diff=x\n", EDITED)
    edits = [edit(repo), edit(repo, "other.py")]
    commits = [commit(repo), Commit("abc1234", None, 21, COMMITTED)]
    repo.commit("Later", {"later.py": ""}, LATER)
    touch(edits[0].path)
    repo.write("other.py", "owt", LATER)
    return {"edits": edits, "commits": commits, "runs": [TESTS]}


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def test_nothing_is_written(repo, busy):
    before = snapshot(repo.path)
    assert states(look(repo, **busy)) == ["unchanged", "changed"]
    assert snapshot(repo.path) == before


@pytest.mark.parametrize(
    "key", ["core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external"]
)
@pytest.mark.parametrize("place", ["config", "include", "includeIf", "user"])
def test_configured_programs_do_not_run(repo, busy, trap, clean_home, key, place):
    file = {"config": repo.path / ".git/config", "user": clean_home / ".gitconfig"}.get(
        place, trap.with_name("more")
    )
    repo.git("config", "-f", file, key, trap)
    repo.git("config", "-f", file, "filter.x.required", "true")
    if place.startswith("include"):
        repo.git("config", "include.path" if place == "include" else "includeIf.onbranch:main.path", file)
    found = look(repo, **busy)
    assert not trap.with_name("ran").exists()
    assert found.uncommitted is not None
    repo.git("-c", f"include.path={file}", "-c", "filter.x.required=false", "diff", check=False)
    assert trap.with_name("ran").exists(), "plain git would have run it"


@pytest.mark.parametrize("name", ["a=b", "Dotted.Name"])
def test_filters_with_odd_names_do_not_run(repo, busy, trap, name):
    repo.write(".git/info/attributes", f"*.py filter={name}\n")
    repo.git("config", f"filter.{name}.clean", trap)
    assert look(repo, **busy).uncommitted is not None
    assert not trap.with_name("ran").exists()
    repo.git("status")
    assert trap.with_name("ran").exists()


def test_a_submodules_programs_do_not_run(repo, tmp_path, trap):
    library = Repo.create(tmp_path / "library")
    library.commit("Start", {"lib.py": "one", ".gitattributes": "* filter=y"}, BEFORE)
    repo.git("submodule", "add", library, "vendor")
    repo.commit("Add the library", when=BEFORE)
    repo.git("config", "submodule.vendor.ignore", "none")
    Repo(repo.path / "vendor").git("config", "filter.y.clean", trap)
    look(repo, edits=[edit(repo, "vendor/lib.py")])
    look(repo, runs=[TESTS])
    assert not trap.with_name("ran").exists()
    repo.git("status")
    assert trap.with_name("ran").exists()


def test_signatures_are_not_verified(repo, trap):
    header, _, message = repo.git("cat-file", "commit", repo.commit("Signed", when=LATER)).partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n x\n -----END PGP SIGNATURE-----"
    path = repo.write(".git/signed", f"{header}\n{signature}\n\n{message}\n")
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-w", "-t", "commit", path))
    repo.git("config", "log.showSignature", "true")
    repo.git("config", "gpg.program", trap)
    assert look(repo).commits_since == 1
    assert not trap.with_name("ran").exists()
    repo.git("log", check=False)
    assert trap.with_name("ran").exists()


def test_missing_objects_are_not_fetched(repo, trap):
    for key, value in {"url": repo, "promisor": "true", "uploadpack": trap}.items():
        repo.git("config", f"remote.origin.{key}", value)
    assert said(look(repo, commits=[Commit("a" * 40, None, 5, EDITED)])) == [
        "commit aaaaaaa is not in this repository"
    ]
    assert not trap.with_name("ran").exists()


def test_a_branch_named_like_an_option(repo, busy):
    repo.git("update-ref", "refs/heads/--output=x", "HEAD")
    assert "now on main; the session was on --output=x" in said(look(repo, branch="--output=x", **busy))
    repo.git("symbolic-ref", "HEAD", "refs/heads/--output=x")
    assert look(repo, **busy).branch == "--output=x"
    assert not (repo.path / "x").exists()


def test_the_callers_git_variables_are_ignored(repo, tmp_path, monkeypatch):
    edits = [edit(repo)]
    monkeypatch.setenv("GIT_DIR", str(Repo.create(tmp_path / "other").path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert "uncommitted: cart.py" in said(look(repo, edits=edits), "holds")
    assert not (tmp_path / "trace").exists()


def test_filtered_files_are_not_falsely_modified(repo):
    repo.git("config", "filter.big.clean", "cksum")
    repo.write(".gitattributes", "*.bin filter=big\n", BEFORE)
    repo.commit("Assets", {"touched.bin": "aaaa", "grown.bin": "bbbb", "racy.bin": "cccc"}, BEFORE)
    touch(repo.path / ".git/index", BEFORE)
    touch(repo.path / "touched.bin")
    repo.write("grown.bin", "bbbbbb", LATER)
    found = look(repo)
    assert [c.detail for c in found.checks if "uncommitted" in c.detail] == [
        "uncommitted changes made since: grown.bin"
    ]


def test_without_git(repo, busy, monkeypatch, trap):
    script(repo.path / "git", str(trap))
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("PATH", ".")
    found = look(repo, **busy)
    assert said(found, "unknown") == ["repository not fully checked: git is not installed"]
    assert (found.branch, found.uncommitted, found.unpushed, found.commits_since) == (None, None, None, None)
    assert not trap.with_name("ran").exists()


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository(repo, busy):
    os.chown(repo.path, 12345, 12345)
    assert said(look(repo, **busy), "unknown", "git") == [
        "repository not fully checked: the repository belongs to another user (git's safe.directory)"
    ]


def test_a_corrupt_index_spoils_only_what_needs_it(repo, busy):
    repo.write(".git/index", "not an index")
    found = look(repo, **busy)
    assert (found.uncommitted, found.commits_since) == (None, 1)
    assert len(said(found, "unknown", "git")) == 1


def test_a_late_git_is_unknown_and_is_not_left_behind(repo, busy, tmp_path, monkeypatch):
    script(tmp_path / "bin/git", f"sleep 600 &\necho $$ $! >> '{tmp_path}/pids'\nwait")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    found = look(repo, deadline=0.7, **busy)
    assert said(found, "unknown", "git").count("repository not fully checked: git took too long") == 1
    assert (said(found), states(found), found.uncommitted) == ([], ["unknown", "unknown"], None)
    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    assert pids
    give_up = time.monotonic() + 30  # a killed grandchild takes a moment to go
    while any(map(alive, pids)) and time.monotonic() < give_up:
        time.sleep(0.01)
    assert not any(map(alive, pids))


def test_the_common_case_imports_nothing_slow(repo):
    own = commit(repo)
    program = (
        "import sys; before = set(sys.modules)\n"
        "from holdover.brief.checks import inspect\n"
        "from holdover.digest.claims import *\n"
        f"found = inspect(Claims({str(repo)!r}, 'main', {EDITED}, {LATER}, commits=[{own!r}]), deadline=30)\n"
        "assert found.uncommitted == []\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "holdover.system.git" in loaded
    assert not {"ssl", "http.client", "holdover.brief.checks.verify"} & set(loaded)
