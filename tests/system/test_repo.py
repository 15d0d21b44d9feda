import os
import shutil

import pytest

from holdover.system.repo import locate, normalise_remote, remote, root_commit, worktrees
from tests.support.repos import Repo


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    repo = Repo.create(tmp_path / "app", "fix/totals")
    repo.commit("Start", {"src/a.py": ""})
    return repo


def test_locate(repo, tmp_path):
    (tmp_path / "link").symlink_to(repo.path / "src")
    (repo.path / "src/.git").mkdir()  # git passes over an empty one too
    checkout = locate(str(tmp_path / "link"))
    assert (checkout.root, checkout.git_dir) == (str(repo), str(repo.path / ".git"))
    for folder in (tmp_path, repo.path / "gone", "a\0b", ""):
        assert locate(str(folder)) is None


def test_worktrees_know_each_other(repo, tmp_path):
    linked = repo.worktree(tmp_path / "linked", "side")
    main, side = locate(str(repo)), locate(str(linked))
    assert main.common_dir == side.common_dir != side.git_dir
    assert worktrees(main) == worktrees(side) == [str(repo), str(linked)]


def test_a_bare_repository_is_no_work_tree(repo, tmp_path):
    linked = repo.clone(tmp_path / "bare/.git", "--bare").worktree(tmp_path / "linked", "side")
    assert worktrees(locate(str(linked))) == [str(linked)]


def test_a_submodule_is_a_checkout_of_its_own(repo, tmp_path):
    outer = Repo.create(tmp_path / "outer")
    outer.git("submodule", "add", repo, "vendor")
    inner = Repo(outer.path / "vendor")
    linked = inner.worktree(tmp_path / "linked", "side")
    assert locate(str(inner.path / "src")).root == str(inner)
    assert worktrees(locate(str(linked))) == [str(inner), str(linked)]


def test_remote_prefers_origin(repo):
    checkout = locate(str(repo))
    assert remote(checkout) is None
    repo.git("remote", "add", "up.stream", "https://example.com/first.git")
    assert remote(checkout) == "example.com/first"
    repo.git("remote", "add", "origin", "git@example.com:a;b.git")
    assert remote(checkout) == "example.com/a;b"


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("gh:acme/shop", "github.com/acme/shop"),
        ("git@Github-Work:acme/shop", "github.com/acme/shop"),
        ("ssh://git@work.github.com:22/acme/shop", "github.com/acme/shop"),
        ("work:acme/shop", "github.com/acme/shop"),
        ("git@unlisted:acme/shop", "unlisted/acme/shop"),
        ("https://gitlab.com/acme/shop", "gitlab.com/acme/shop"),  # not the mirror
        ("git@git.example.com:acme/shop", "git.example.com/acme/shop"),  # not the tunnel
    ],
)
@pytest.mark.skipif(not shutil.which("ssh"), reason="ssh is not installed")
def test_aliases_are_resolved_and_no_program_of_the_ssh_settings_runs(repo, tmp_path, url, address):
    Repo(tmp_path).write(
        ".ssh/config",
        f'Match exec "touch {tmp_path}/ran"\n  User other\n'
        "Host Github-Work work.github.com\n  HostName ssh.github.com\n"
        "Host git.example.com\n  HostName 127.0.0.1\n",
    )
    repo.git("config", "-f", tmp_path / ".gitconfig", "url.https://github.com/.insteadOf", "gh:")
    repo.git("config", "url.git@Github-Work:.insteadOf", "work:")
    repo.git("config", "url.https://mirror.example.com/.insteadOf", "https://gitlab.com/")
    repo.git("remote", "add", "origin", url)
    assert remote(locate(str(repo))) == address
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:Acme/Shop.git",
        "github.com:/acme/shop",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "git+ssh://git@GitHub.com/acme/shop.git/",
        "https://me:p@ss/w:rd@github.com:8443/acme/shop",
        "https://github.com/acme/shop.git?token=secret",
        "gcrypt::https://token@www.github.com/acme/shop",
    ],
)
def test_one_repository_has_one_address(url):
    assert normalise_remote(url) == "github.com/acme/shop"


def test_other_addresses():
    assert normalise_remote("file:///srv/Shop.git") == normalise_remote("/srv/Shop.git/") == "/srv/Shop"
    assert normalise_remote("ssh://git@[::1]:22/a") == normalise_remote("git@[::1]:a") == "[::1]/a"
    assert normalise_remote("git@ssh.dev.azure.com:v3/o/p/r") == normalise_remote(
        "https://o@dev.azure.com/o/p/_git/r"
    )


def test_root_commit(repo, tmp_path):
    first = repo.git("rev-parse", "HEAD")
    other = Repo.create(tmp_path / "other")
    assert root_commit(locate(str(other))) is None
    other.commit("Unrelated", {"b.py": ""})
    repo.git("pull", "--no-rebase", "--allow-unrelated-histories", other, "main")
    assert root_commit(locate(str(repo))) == root_commit(locate(str(repo.clone(tmp_path / "full")))) == first
    assert root_commit(locate(str(repo.clone(tmp_path / "shallow", "--depth=1")))) is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_pipe_in_place_of_the_config_does_not_block(repo):
    (repo.path / ".git/config").unlink()
    os.mkfifo(repo.path / ".git/config")
    checkout = locate(str(repo))
    assert (remote(checkout), root_commit(checkout)) == (None, None)
