"""Telling from what a session did whether its folder, which is not here, was a given project.

A wrong session is worse than none, so a folder's name alone says nothing, nor do files that any project has.
"""

from __future__ import annotations

import os
import time
from functools import cached_property

from holdover.config import Config
from holdover.digest.claims import Commit
from holdover.lazy import pattern
from holdover.store import folders, imported, strays
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.store.strays import Stray
from holdover.system import repo
from holdover.system.deadline import Deadline
from holdover.system.git import LOG, Git
from holdover.system.paths import former_root, real, within
from holdover.system.repo import Checkout

RECENT = 30 * 86400  # for so long a session is looked at again, as its commits may still be fetched
GIT_SECONDS = 2.0
MOST_COMMITS = 5000  # of the repository's latest, among which one without a known hash is looked for
SAME_MOMENT = 600  # seconds between a commit and the command that made it: hooks may run in between
HASHES_AT_ONCE = 500

# The names, without their endings, of files that tell nothing about which project has them.
_COMMONPLACE = frozenset(
    """__init__ __main__ agents api app application auth base build cargo changelog claude cli client
    cmakelists common compose composer config conftest constants contributing database db docker-compose
    dockerfile errors eslint gemfile gemini globals go handler helpers index layout lib license main makefile
    manage mod model models next notes package package-lock page plan pnpm-lock poetry pom pyproject readme
    requirements router routes run schema schemas script server service settings setup style styles tailwind
    test test_api test_app test_main test_utils tests todo tsconfig types urls util utils uv views vite
    yarn""".split()  # noqa: SIM905
)
_HOME = pattern(r"(?i)/root(?=/)|(?:/home|/var/home|/Users|(?:[a-z]:|/mnt/[a-z])[\\/]Users)[\\/][^\\/]+")


class Unanswered(Exception):
    """Git could not say in time."""


def claim(db: Database, config: Config, checkout: Checkout, after: int, *, recent_too: bool) -> bool:
    """Tie to a checkout the strays that are its own. False if some have to be looked at again."""
    found = [
        stray
        for stray in strays.waiting(db, config, after, time.time() - RECENT if recent_too else None)
        if not strays.was_plain(db, stray.folder) and not _lies_in_a_checkout(stray.folder, config)
    ]
    with Deadline(GIT_SECONDS) as deadline:
        repository = Repository(db, checkout, Git(checkout.root, deadline), found)
        try:
            tied = [(stray, old_root) for stray in found if (old_root := repository.root_in(stray))]
        except Unanswered:
            return False
    if tied:
        with db.writing():
            for stray, old_root in tied:
                strays.tie(db, stray, old_root, repository.root)
    return True


def claim_for_plain_folder(db: Database, config: Config, root: str, after: int) -> None:
    """Lead to a plain folder the paths that it had in another home folder."""
    home = real(config.places.user_home)
    if not within(root, home):
        return
    for stray in strays.waiting(db, config, after, None):
        if stray.remote or stray.digest.claims.branch or not (folder := folders.get(db, stray.folder)):
            continue
        for old_home, below in _splits(stray.folder)[1:]:
            now = os.path.join(home, *below)
            is_ours = within(now, root) and os.path.isdir(now) and folders.is_plain(now, config)
            if is_ours and not os.path.isdir(old_home) and _was_home(db, stray, old_home, below, home):
                with db.writing():
                    folder.real = now
                    folders.save(db, folder)


def _was_home(db: Database, stray: Stray, old_home: str, below: list[str], home: str) -> bool:
    if old_home in folders.homes(db):
        return True
    here, missing = _telling_files(stray, stray.folder, os.path.join(home, *below))
    if here or missing:
        return len(here) > len(missing)
    if not _HOME.fullmatch(old_home) and os.path.dirname(old_home) != os.path.dirname(home):
        return False
    # It has the looks of a home. One name that both homes have may still be chance.
    paths = (_below(folder.path, old_home) for folder in folders.every(db) if within(folder.path, old_home))
    shared = {names[0] for names in paths if names and os.path.isdir(os.path.join(home, *names))}
    return len(below) > 1 or len(shared) > 1


class Repository:
    """Git is asked only if a session leaves a question for it, and then once for all of them."""

    def __init__(self, db: Database, checkout: Checkout, git: Git, asking: list[Stray]) -> None:
        self.db = db
        self.checkout = checkout
        self.git = git
        self.asking = asking
        main, name = os.path.split(checkout.common_dir)
        self.root = main if name == ".git" else checkout.root  # a linked worktree may not last

    def root_in(self, stray: Stray) -> str | None:
        """The path that the session knew this repository's root by. None if nothing shows that it did."""
        remotes = repo.remotes(self.checkout).values()
        has_remote = stray.remote in remotes
        if not has_remote and repo.is_hosted(stray.remote) and any(map(repo.is_hosted, remotes)):
            return None
        old_root, claims = self._likeliest_root(stray), stray.digest.claims
        if has_remote or any(within(edit.path, self.root) for edit in claims.edits):
            return old_root
        if any(map(self._has_commit, claims.commits)):
            return old_root
        if not _files_fit(stray, old_root, self.checkout.root, self._on_its_branch(stray, old_root)):
            return None
        # Projects that were made from one template have the same files.
        return None if any(_files_fit(stray, old_root, other, set()) for other in self._others) else old_root

    def _likeliest_root(self, stray: Stray) -> str:
        """The session may have run in a subfolder."""
        root = self.checkout.root

        def fit(split: tuple[str, list[str]]) -> tuple[int, bool]:
            top, below = split
            here = sum(os.path.lexists(os.path.join(root, name)) for name in _touched(stray, top))
            return here, bool(below) and _name(top) == _name(self.root)

        splits = [split for split in _splits(stray.folder) if os.path.isdir(os.path.join(root, *split[1]))]
        return max(splits, key=fit)[0] if splits else stray.folder

    def _has_commit(self, commit: Commit) -> bool:
        """By its hash; or by its subject and time, as it may have been made quietly or rebased since."""
        if commit.sha and any(
            sha.startswith(commit.sha) and (subject == commit.subject or _is_near(when, commit.time))
            for sha, when, subject in self._named_commits.get(commit.sha[:4], ())
        ):
            return True
        subject = commit.subject or ""
        is_telling = len(subject.split()) > 2  # unlike "wip" or "Initial commit"
        return is_telling and any(_is_near(when, commit.time) for when in self._times.get(subject, ()))

    def _on_its_branch(self, stray: Stray, old_root: str) -> set[str]:
        """Its files that only its own branch has, as when a worktree was removed before the merge."""
        missing = _telling_files(stray, old_root, self.checkout.root)[1]
        branch = f"refs/heads/{stray.digest.claims.branch}"
        if not (missing and stray.digest.claims.branch and branch in self._other_branches):
            return set()
        return set(self._ask("ls-tree", "-r", "-z", "--name-only", branch, "--", *missing).split("\0"))

    @cached_property
    def _other_branches(self) -> set[str]:
        listed = self._ask("for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads").split("\n")
        return {line[1:] for line in listed if line.startswith(" ")}

    @cached_property
    def _named_commits(self) -> dict[str, list[tuple[str, int, str]]]:
        """Those that the sessions name and that are here, even if on no branch. By their first digits."""
        named = (commit.sha for stray in self.asking for commit in stray.digest.claims.commits)
        hashes = sorted({sha for sha in named if sha and repo.is_hash(sha)})
        found: dict[str, list[tuple[str, int, str]]] = {}
        for start in range(0, len(hashes), HASHES_AT_ONCE):
            for commit in self._log("--no-walk", *hashes[start : start + HASHES_AT_ONCE]):
                found.setdefault(commit[0][:4], []).append(commit)
        return found

    @cached_property
    def _times(self) -> dict[str, list[int]]:
        """When the latest commits were written, by subject."""
        found: dict[str, list[int]] = {}
        since = min(stray.stored.started for stray in self.asking) - SAME_MOMENT
        for _, when, subject in self._log("--all", f"--max-count={MOST_COMMITS}", f"--max-age={since:.0f}"):
            found.setdefault(subject, []).append(when)
        return found

    @cached_property
    def _others(self) -> set[str]:
        """The roots of the other repositories that are known here."""
        ours = folders.look_at(self.checkout.root)
        return {
            folder.root
            for folder in folders.every(self.db)
            if folder.root and _is_another_repository(folder, ours) and os.path.isdir(folder.root)
        }

    def _log(self, *arguments: str) -> list[tuple[str, int, str]]:
        records = self._ask(*LOG, "--format=%H %at %s", *arguments, "--").split("\0")
        fields = (record.split(" ", 2) for record in records if record)
        return [(sha, int(when or 0), subject) for sha, when, subject in fields]

    def _ask(self, *arguments: str) -> str:
        if (output := self.git.read(*arguments)) is None:
            raise Unanswered
        return output


def _is_another_repository(folder: Folder, ours: Folder) -> bool:
    if folder.repository in (None, ours.repository) or folder.root == ours.root or former_root(folder.path):
        return False
    return not imported.same_repository(folder, ours)


def _is_near(one: float, other: float) -> bool:
    return abs(one - other) <= SAME_MOMENT


def _lies_in_a_checkout(path: str, config: Config) -> bool:
    """Then it was a part of that one."""
    above = next((top for top, _ in _splits(path) if os.path.isabs(top) and os.path.isdir(top)), None)
    return bool(above and not folders.is_plain(above, config))


def _files_fit(stray: Stray, old_root: str, root: str, on_branch: set[str]) -> bool:
    """Most of its files must be here. A single one counts only with the folder's name, and no lost commit."""
    here, missing = _telling_files(stray, old_root, root)
    here, missing = here | (missing & on_branch), missing - on_branch
    if len(here) <= len(missing):
        return False
    is_named = _name(old_root) == _name(root) or _name(old_root).startswith(f"{_name(root)}-")
    return len(here) > 1 or (is_named and not any(commit.sha for commit in stray.digest.claims.commits))


def _telling_files(stray: Stray, old_root: str, root: str) -> tuple[set[str], set[str]]:
    """Of its files that not every project has: those that are in `root`, and those that are not."""
    telling = set()
    for name in _touched(stray, old_root):
        stem = name.rpartition("/")[2].partition(".")[0].lower()
        if stem and not name.startswith(".") and (stem not in _COMMONPLACE or name.count("/") > 2):
            telling.add(name)
    here = {name for name in telling if os.path.lexists(os.path.join(root, name))}
    return here, telling - here


def _touched(stray: Stray, old_root: str) -> set[str]:
    """The files that it edited or read, as git would name them."""
    digest = stray.digest
    paths = {*(edit.path for edit in digest.claims.edits), *digest.read} - {*digest.removed}
    return {"/".join(_below(path, old_root)) for path in paths if within(path, old_root)} - {""}


def _splits(path: str) -> list[tuple[str, list[str]]]:
    """Each way to read a path of any system as a folder and the names below it, the whole path first."""
    slashed = path.replace("\\", "/").rstrip("/")
    ends = [len(slashed), *(n for n in range(len(slashed) - 1, 0, -1) if slashed[n] == "/")]
    return [(path[:end], _below(path, path[:end])) for end in ends if end]


def _below(path: str, top: str) -> list[str]:
    return [name for name in path[len(top) :].replace("\\", "/").split("/") if name]


def _name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()
