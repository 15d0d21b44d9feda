"""Which repository a folder belongs to: its work trees, its address and its first commit."""

from __future__ import annotations

import glob
import os
import time
from dataclasses import dataclass
from functools import lru_cache

from holdover.system.deadline import Deadline, which
from holdover.system.git import CONFIG, Git, Settings
from holdover.system.paths import foreign, real, real_folder

SETTINGS_SECONDS = 2.0
HISTORY_SECONDS = 0.5
# An answer is used again while the repository's own files stand, but included files may change too.
REMEMBERED_SECONDS = 60

FORGES = ("github.com", "gitlab.com", "bitbucket.org")

# Hosts that serve the same repositories over SSH under a second name.
SSH_ALIASES = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


@dataclass(frozen=True)
class Checkout:
    """A work tree. `common_dir` is shared by all the worktrees of a repository. All are real paths."""

    root: str
    git_dir: str
    common_dir: str


def locate(folder: str) -> Checkout | None:
    """The checkout that holds `folder`; None if the folder does not exist or is in no repository.

    This alone is not asked of git: `exclude` covers a project's linked worktrees, and must hold where git is
    missing or late. It follows the two pointers that gitrepository-layout(5) documents.
    """
    if foreign(folder) or not os.path.isdir(folder):
        return None
    root = real_folder(folder)
    while True:
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            text = _pointer(git_dir)
            git_dir = os.path.join(root, text[7:].strip()) if text.startswith("gitdir:") else git_dir
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            git_dir = real(git_dir)
            common = _pointer(os.path.join(git_dir, "commondir"))
            return Checkout(root, git_dir, real(os.path.join(git_dir, common)) if common else git_dir)
        root, below = os.path.dirname(root), root
        if root == below:
            return None


def worktrees(checkout: Checkout) -> list[str]:
    """The real roots of the repository's work trees, the main one first. Some may have been deleted."""
    marks = os.path.join(glob.escape(checkout.common_dir), "worktrees", "*", "gitdir")
    linked = sorted(glob.glob(marks, include_hidden=True))
    return list(_worktrees(checkout, _stamp(*linked))) if linked else [checkout.root]


@lru_cache(256)
def _worktrees(checkout: Checkout, _stamp: object) -> tuple[str, ...]:
    roots = []
    for record in (_ask(checkout, "worktree", "list", "--porcelain") or "").split("\n\n"):
        first, *attributes = record.split("\n")
        if first.startswith("worktree ") and "bare" not in attributes:
            roots.append(real(first.removeprefix("worktree ")))
    # Where the git folder lies apart from the main work tree, as a submodule's does, git lists that folder.
    if roots and roots[0] == checkout.common_dir:
        del roots[0]
        if checkout.git_dir == checkout.common_dir:
            roots.insert(0, checkout.root)
        elif main := _ask(checkout, "config", "core.worktree"):
            roots.insert(0, real(os.path.join(checkout.common_dir, main.removesuffix("\n"))))
    return tuple(dict.fromkeys([*roots, checkout.root]))


def is_hash(text: str, shortest: int = 4) -> bool:
    """Whether `text` is a commit hash, and so is safe to pass to git as an argument."""
    return shortest <= len(text) <= 64 and not text.strip("0123456789abcdef")


def branch(checkout: Checkout) -> str | None:
    """None if HEAD is detached, or git cannot say."""
    return (_ask(checkout, "branch", "--show-current") or "").strip() or None


def remote(checkout: Checkout) -> str | None:
    """The normalised address of `origin`, or else of the first remote."""
    found = remotes(checkout)
    return found.get("origin") or next(iter(found.values()), None)


def remotes(checkout: Checkout) -> dict[str, str]:
    """The normalised addresses, by name. Empty also if git cannot say: see `is_readable`."""
    return dict(_remotes(checkout, _stamp(os.path.join(checkout.common_dir, "config"))) or {})


def is_readable(checkout: Checkout) -> bool:
    """Whether git is there, and tells this repository's settings in time."""
    return _remotes(checkout, _stamp(os.path.join(checkout.common_dir, "config"))) is not None


@lru_cache(1024)
def _remotes(checkout: Checkout, _stamp: object) -> dict[str, str] | None:
    if (output := _ask(checkout, *CONFIG)) is None:
        return None
    settings = Settings(output)
    found = {}
    for name, url in settings.remotes().items():
        is_rewritten = any(
            url.startswith(tuple(settings.every(f"url.{base}.insteadof"))) for base in settings.names("url")
        )
        route = _ask(checkout, "remote", "get-url", "--", name) if is_rewritten else url
        if route is None:
            return None
        written, reached = _address(checkout, url), _through_ssh(route, _address(checkout, route))
        # A mirror or a tunnel is only this machine's way to a host: colleagues know it as it is written.
        host = written.partition("/")[0]
        is_domain = is_hosted(written) and "." in host and host.rpartition(".")[2].isalpha()
        found[name] = written if is_domain and reached.partition("/")[0] not in FORGES else reached
    return found


def _address(checkout: Checkout, url: str) -> str:
    is_relative = url.startswith(("./", "../"))
    return normalise_remote(os.path.normpath(os.path.join(checkout.root, url)) if is_relative else url)


def _through_ssh(url: str, address: str) -> str:
    """`address`, with the host that the user's SSH settings mean by its own."""
    scheme, has_scheme, rest = url.partition("://")
    host, _, path = address.partition("/")
    if not is_hosted(address) or host in FORGES or (has_scheme and "ssh" not in scheme):
        return address
    alias = _without_user(rest or url).partition("/")[0].partition(":")[0]  # in the case that it is written
    config = os.path.expanduser("~/.ssh/config")
    ssh = which("ssh")
    if not (ssh and os.path.isfile(config) and alias[:1].isalnum()):
        return address
    # -G only prints the settings. With `false` for a shell, a `Match exec` among them runs nothing.
    argv = [ssh, "-G", "-F", config, "-o", "CanonicalizeHostname=no", "--", alias]
    with Deadline(SETTINGS_SECONDS) as deadline:
        output = deadline.start(argv, {**os.environ, "SHELL": which("false") or os.devnull}).wait().output
    for line in output.splitlines():
        if line.startswith("hostname ") and (name := line.removeprefix("hostname ")) != host:
            return normalise_remote(f"ssh://[{name}]/{path}" if ":" in name else f"ssh://{name}/{path}")
    return address


def is_hosted(remote: str | None) -> bool:
    """A remote that is a path means nothing on another machine."""
    return remote is not None and remote[:1] not in "/\\." and remote[1:2] != ":"


def normalise_remote(url: str) -> str:
    """One `host/path` for all the ways to write a repository's address. Never holds credentials.

    A repository on a local disk gives its path.
    """
    url = url.strip()
    helper, found, address = url.partition("::")
    if found and helper.isalnum():
        url = address
    scheme, found, rest = url.partition("://")
    if found and scheme.lower() == "file":
        return _without_suffix(rest)
    if found:
        host, _, path = _without_user(rest).partition("/")
        host = host[: host.find("]") + 1] if host.startswith("[") else host.partition(":")[0]
        path = path.partition("?")[0].partition("#")[0]
    elif ":" in url.partition("/")[0] and not (url[1:2] == ":" and url[2:3] in ("\\", "/")):
        rest = _without_user(url)
        host, _, path = rest.partition("]:" if rest.startswith("[") else ":")
        host += "]" if host.startswith("[") else ""
    else:
        return _without_suffix(url)
    host, path = host.lower().removeprefix("www."), path.lower().strip("/")
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", path.removeprefix("v3/")
    return _without_suffix(f"{SSH_ALIASES.get(host, host)}/{path.replace('/_git/', '/')}")


def root_commit(checkout: Checkout) -> str | None:
    """The first commit of HEAD's own line of history. None if there is none, or git cannot say in time."""
    with Deadline(HISTORY_SECONDS) as deadline:
        git = Git(checkout.root, deadline)
        oldest = git.start("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        if not has_whole_history(git):
            return None  # the oldest commit of a shallow clone is not the root
        return oldest.wait().output.strip() or None


def has_whole_history(git: Git) -> bool:
    return git.read("rev-parse", "--is-shallow-repository") == "false\n"


def _ask(checkout: Checkout, *arguments: str) -> str | None:
    """For commands that only print settings, and so are safe in another user's repository too."""
    with Deadline(SETTINGS_SECONDS) as deadline:
        return Git(checkout.root, deadline).read(f"--git-dir={checkout.git_dir}", *arguments)


def _stamp(*files: str) -> object:
    """Differs once an answer that rests on these files has to be asked for again."""
    stamp: list[object] = [time.monotonic() // REMEMBERED_SECONDS]
    for file in files:
        try:
            stat = os.stat(file)
        except OSError:
            continue
        stamp.append((stat.st_ino, stat.st_ctime_ns, stat.st_size))
    return tuple(stamp)


def _pointer(path: str) -> str:
    """Empty if the file is missing, or is something that could block a read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(8192)).strip()
    except OSError:
        return ""


def _without_user(address: str) -> str:
    # The last "@", since a password may hold "@" and "/" unescaped.
    return address.rpartition("@")[2]


def _without_suffix(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")
