"""What this machine keeps about its team store. None of it needs the server, or psycopg."""

import os
import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from holdover.config import Config
from holdover.errors import HoldoverError, NotFoundError, UsageError
from holdover.find.present import iso
from holdover.reports import Remote
from holdover.store import folders, imported, sharing
from holdover.store.database import Database
from holdover.store.folders import Folder
from holdover.system.paths import real, within
from holdover.system.repo import is_hosted, normalise_remote

EXAMPLE = "postgresql://ana@db.example.com/holdover"
EXAMPLE_PROJECT = "github.com/acme/shop"
EVERY_PROJECT = "*"
# Parameters of an address whose values may hold an "@", as an e-mail address does.
_PLAIN_PARAMETER = re.compile(r"(?<=[?&])(?:user|dbname|host|application_name|options|passfile|ssl\w+)=[^&]*")
_PROJECT = re.compile(r"commit:[0-9a-f]{40,64}|[^/.~*][^/*]*/[^*]+")


def url(db: Database) -> str:
    if not (found := db.meta("remote.url")):
        raise NotFoundError(f"there is no team store yet; name one with `holdover remote add {EXAMPLE}`")
    return str(found)


def add(db: Database, address: str) -> None:
    """No message repeats the address, which may hold a password."""
    try:
        parts = urlsplit(address)
        keys = {key.lower() for key, _ in parse_qsl(parts.query)}
    except ValueError:
        parts = None
    if not parts or not address.startswith(("postgresql://", "postgres://")) or not address.isprintable():
        raise UsageError(f"the address must be a PostgreSQL URL, such as {EXAMPLE}")
    # An unescaped password may hold "/" or "?", so this looks at all that precedes the last "@".
    credentials = _PLAIN_PARAMETER.sub("", address).partition("://")[2].rpartition("@")[0]
    if ":" in credentials or any("password" in key or "secret" in key for key in keys):
        raise UsageError("leave the password out of the address; put it in ~/.pgpass or in PGPASSWORD")
    if db.meta("remote.url") not in (None, address):
        raise HoldoverError("there is a team store already; `holdover remote remove` lets go of it")
    db.set_meta("remote.url", address)


def describe(db: Database) -> Remote:
    projects = sorted({name for name, _ in sharing.projects(db)})
    times = [iso(db.meta(f"remote.{step}.time") or 0) for step in ("push", "pull")]
    error = db.meta("remote.push.error") or db.meta("remote.pull.error")
    return Remote(url(db), projects, times[0], times[1], error, len(sharing.to_forget(db)))


def project_name(folder: Folder) -> str | None:
    """What a repository is called on every machine."""
    if folder.root_commit and not is_hosted(folder.remote):
        return f"commit:{folder.root_commit}"
    return folder.remote


def is_loose(folder: Folder, config: Config) -> bool:
    """A repository of dotfiles in the home folder does not make one project of all that is below it."""
    root = folder.root if folder.repository else None
    return root is not None and root != folder.real and within(real(config.places.user_home), root)


def project_at(db: Database, config: Config, path: str) -> tuple[str, Folder]:
    """A checkout that is gone is known by what was learnt of it."""
    folder = folders.get(db, path)
    if os.path.isdir(path):
        folder = replace(folders.look_at(path), root_commit=folders.root_commit(path))
    elif not folder:
        raise NotFoundError(f"there is no folder {path}")
    if not folder.repository or is_loose(folder, config) or not (name := project_name(folder)):
        raise HoldoverError(
            f"{path} is not in a git repository with a remote or a commit, so other machines could not "
            "recognise it"
        )
    return name, folder


def project_named(text: str) -> str:
    """The name of a project that is given by its repository's address."""
    if not (text := text.strip()) or not text.isprintable():
        raise UsageError(f"the project must be a repository's address, such as {EXAMPLE_PROJECT}")
    if text == EVERY_PROJECT or text.startswith("commit:"):
        return text
    return normalise_remote(text if ":" in text else f"https://{text}")


def check_grantable(name: str) -> None:
    """A name that no project can have would be granted without an error, and without an effect."""
    if name != EVERY_PROJECT and not _PROJECT.fullmatch(name):
        raise UsageError(
            f"{name!r} is not a project: give a repository's whole address, such as {EXAMPLE_PROJECT}, "
            "or '*' for all, or a folder with --cwd"
        )


def share(db: Database, config: Config, path: str) -> None:
    name, folder = project_at(db, config, path)
    if folder.is_excluded(config):
        raise HoldoverError(f"{path} is excluded in the configuration, so it is not pushed")
    sharing.add_project(db, name, folder.repository)


def shared_folders(db: Database, config: Config) -> dict[str, str]:
    """By folder, the name of its project, for those that may be pushed."""
    named = sharing.projects(db)
    names, found = {name for name, _ in named}, {}
    for folder in folders.every(db):
        name = project_name(folder)
        # Projects made from one template share their first commit, so a name alone does not settle it.
        sure = is_hosted(folder.remote) or imported.is_away(folder) or (name, folder.repository) in named
        if name and name in names and sure and not (folder.is_excluded(config) or is_loose(folder, config)):
            found[folder.path] = name
    return found
