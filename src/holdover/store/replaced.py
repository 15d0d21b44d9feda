"""Telling when an unrelated repository has taken the place of the one that sessions ran in."""

from __future__ import annotations

import json
import os

from holdover.system import repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.store.database import Database
    from holdover.store.folders import Folder
    from holdover.system.repo import Checkout


def until(db: Database, checkout: Checkout, remote: str | None, known: list[Folder]) -> float:
    """The end of the last session in a repository that had this one's place; 0 if there was none.

    `known` are the stored folders of the repository at this place.
    """
    if not known:
        return 0.0
    return _unrecorded(db, checkout, remote, known) or db.meta(_key(checkout)) or 0.0


def record(db: Database, checkout: Checkout, remote: str | None, known: list[Folder]) -> None:
    """Note a replacement, before what is known of the former repository is overwritten."""
    if ended := _unrecorded(db, checkout, remote, known):
        db.set_meta(_key(checkout), ended)
        db.run(
            "UPDATE folders SET remote = ?, root_commit = NULL WHERE repository = ?",
            remote,
            checkout.common_dir,
        )


def _key(checkout: Checkout) -> str:
    return f"replaced {checkout.common_dir}"


def _unrecorded(db: Database, checkout: Checkout, remote: str | None, known: list[Folder]) -> float:
    """It is another repository if it has neither the remote nor the root commit that were seen here."""
    seen = [folder for folder in known if folder.root_commit]
    if not seen or (remote and any(folder.remote == remote for folder in seen)):
        return 0.0
    commits = {folder.root_commit or "" for folder in seen}
    if any(os.path.exists(os.path.join(checkout.common_dir, "objects", c[:2], c[2:])) for c in commits):
        return 0.0
    sql = "SELECT max((SELECT max(ended) FROM sessions WHERE cwd = value)) FROM json_each(?)"
    ended: float = db.value(sql, json.dumps([folder.path for folder in seen])) or 0.0
    # Asking git costs a hook too much to do it without a sign of change.
    if all(folder.remote == remote for folder in seen) and _configured(checkout) <= ended:
        return 0.0
    return ended if ended and _lacks(checkout, commits) else 0.0


def _configured(checkout: Checkout) -> float:
    """When the repository was made, or its settings last changed."""
    try:
        return os.stat(os.path.join(checkout.common_dir, "config")).st_mtime
    except OSError:
        return 0.0


def _lacks(checkout: Checkout, commits: set[str]) -> bool:
    """False if git cannot say. An amended or orphaned root commit is still in the repository."""
    if os.path.exists(os.path.join(checkout.common_dir, "shallow")) or not all(map(repo.is_hash, commits)):
        return False
    from holdover.system.children import Children
    from holdover.system.git import Git

    with Children(repo.ROOT_COMMIT_SECONDS) as children:
        return (
            Git(checkout.root, children).read("rev-list", "--ignore-missing", "--no-walk", *commits, "--")
            == b""
        )
