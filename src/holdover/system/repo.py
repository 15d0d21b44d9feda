"""What a git checkout's own files say about it. Only `root_commit` starts a process."""

from __future__ import annotations

import os
from dataclasses import dataclass

from holdover.system.children import Children
from holdover.system.git import Git
from holdover.system.paths import foreign, real

MAX_FILE = 1024 * 1024
ROOT_COMMIT_SECONDS = 0.5

# Hosts that serve the same repositories over SSH under a second name.
SSH_ALIASES = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}


@dataclass
class Checkout:
    """A work tree. `common_dir` is shared by all the worktrees of a repository. All are real paths."""

    root: str
    git_dir: str
    common_dir: str


def locate(folder: str) -> Checkout | None:
    """The checkout that holds `folder`; None if the folder does not exist or is in no repository."""
    if foreign(folder) or not os.path.isdir(folder):
        return None
    root = real(folder)
    while True:
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            text = read(git_dir)
            git_dir = os.path.join(root, text[7:].strip()) if text.startswith("gitdir:") else git_dir
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            git_dir = real(git_dir)
            common = read(git_dir, "commondir")
            return Checkout(root, git_dir, real(os.path.join(git_dir, common)) if common else git_dir)
        root, below = os.path.dirname(root), root
        if root == below:
            return None


def worktrees(checkout: Checkout) -> list[str]:
    """The real roots of the repository's work trees, the main one first. Some may have been deleted."""
    common = checkout.common_dir
    roots = []
    if checkout.git_dir == common:
        roots.append(checkout.root)
    else:
        settings = {(section, key): value for section, _, key, value in _settings(checkout)}
        if ("core", "worktree") in settings:
            roots.append(real(os.path.join(common, settings["core", "worktree"])))
        elif os.path.basename(common) == ".git" and settings.get(("core", "bare")) != "true":
            roots.append(os.path.dirname(common))
    try:
        names = sorted(os.listdir(os.path.join(common, "worktrees")))
    except OSError:
        names = []
    for name in names:
        entry = os.path.join(common, "worktrees", name)
        if entry == checkout.git_dir:
            roots.append(checkout.root)  # right even if it was moved by hand
        elif link := read(entry, "gitdir"):
            roots.append(os.path.dirname(real(os.path.join(entry, link))))
    return list(dict.fromkeys([*roots, checkout.root]))


def branch(checkout: Checkout) -> str | None:
    """The branch that is checked out. None if HEAD is detached, or refs are kept in a reftable."""
    head = read(checkout.git_dir, "HEAD")
    name = head[4:].strip()
    if head.startswith("ref:") and name.startswith("refs/heads/") and name != "refs/heads/.invalid":
        return name.removeprefix("refs/heads/")
    return None


def loose_head(checkout: Checkout) -> str | None:
    """The commit that is checked out, if a file of its own names it. Otherwise only git can say."""
    name = branch(checkout)
    commit = read(checkout.common_dir, "refs", "heads", name) if name else read(checkout.git_dir, "HEAD")
    return commit if is_hash(commit, 40) else None


def is_hash(text: str, shortest: int = 4) -> bool:
    """Whether `text` is a commit hash, and so is safe to pass to git as an argument."""
    return shortest <= len(text) <= 64 and not text.strip("0123456789abcdef")


def remote(checkout: Checkout) -> str | None:
    """The normalised address of `origin`, or else of the first remote."""
    found = remotes(checkout)
    return found.get("origin") or next(iter(found.values()), None)


def remotes(checkout: Checkout) -> dict[str, str]:
    """The normalised addresses, by name."""
    found: dict[str, str] = {}
    for section, name, key, url in _settings(checkout):
        if section == "remote" and key == "url" and url:
            is_relative = url.startswith(("./", "../"))
            whole = os.path.normpath(os.path.join(checkout.root, url)) if is_relative else url
            found.setdefault(name, normalise_remote(whole))
    return found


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
    if os.path.exists(os.path.join(checkout.common_dir, "shallow")):
        return None  # the oldest commit of a shallow clone is not the root
    with Children(ROOT_COMMIT_SECONDS) as children:
        git = Git(checkout.root, children)
        output = git.read("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    return (output or b"").decode("ascii", "replace").strip() or None


def read(*parts: str) -> str:
    """A small file of git's, stripped. Empty if it is missing, or is something that could block a read."""
    path = os.path.join(*parts)
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE).decode("utf-8", "surrogateescape").strip()
    except OSError:
        return ""


def _without_user(address: str) -> str:
    # The last "@", since a password may hold "@" and "/" unescaped.
    return address.rpartition("@")[2]


def _without_suffix(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")


def _settings(checkout: Checkout) -> list[tuple[str, str, str, str]]:
    """(section, subsection, key, value) from the repository's config file. Includes are not followed."""
    found = []
    section = name = ""
    for raw in read(checkout.common_dir, "config").replace("\\\n", "").split("\n"):
        line = raw.strip().removeprefix("\ufeff")
        if line.startswith("["):
            header, _, line = line[1:].partition('"]' if '"' in line.partition("]")[0] else "]")
            section, _, name = header.partition('"' if '"' in header else ".")
            section = section.strip().lower()
        key, equals, value = line.partition("=")
        if equals and not key.startswith(("#", ";")):
            found.append((section, name, key.strip().lower(), _value(value)))
    return found


def _value(text: str) -> str:
    value, quoted, characters = "", False, iter(text)
    for character in characters:
        if character == '"':
            quoted = not quoted
        elif character in "#;" and not quoted:
            break
        else:
            value += next(characters, "") if character == "\\" else character
    return value.strip()
