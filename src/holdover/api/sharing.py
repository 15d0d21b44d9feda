"""Export and import, and the team store."""

from __future__ import annotations

import os

from holdover.api.context import Context, Path
from holdover.errors import HoldoverError, UsageError
from holdover.keep.skills.collection import Collection
from holdover.reports import Member, Remote, Transfer
from holdover.store import sharing, skills
from holdover.team import archive, settings, transfer
from holdover.team.incoming import Incoming
from holdover.team.outgoing import Outgoing


def export_store(context: Context, file: Path) -> Transfer:
    _take_in_edits(context)
    return archive.write(Outgoing(context.db, context.config), context.places.expand(os.fspath(file)))


def import_store(context: Context, file: Path) -> Transfer:
    incoming = Incoming(context.db, context.config, context.env, pulled=False)
    return archive.read(incoming, context.places.expand(os.fspath(file)))


def add_remote(context: Context, url: str) -> Remote:
    with context.db.writing(durably=True):
        settings.add(context.db, url)
    return settings.describe(context.db)


def remotes(context: Context) -> list[Remote]:
    return [settings.describe(context.db)] if context.db.meta("remote.url") else []


def remove_remote(context: Context, cwd: Path | None = None) -> Remote:
    db = context.db
    remote = settings.describe(db)
    with db.writing(durably=True):
        if cwd is None:
            sharing.remove_remote(db)
            return remote
        name = _project_name(context, cwd, None)
        if not sharing.remove_project(db, name):
            raise HoldoverError(f"{name} is not among the projects that are pushed")
    return settings.describe(db)


def init_remote(context: Context) -> list[Member]:
    from holdover.team import server  # late: it needs psycopg

    with server.connect(settings.url(context.db), check=False) as connection:
        server.migrate(connection)
        return server.members(connection)


def members(context: Context) -> list[Member]:
    from holdover.team import server  # late: it needs psycopg

    with server.connect(settings.url(context.db)) as connection:
        return server.members(connection)


def grant(
    context: Context, role: str, cwd: Path | None = None, *, project: str | None = None
) -> list[Member]:
    from holdover.team import server  # late: it needs psycopg

    if not (name := _project_name(context, cwd, project)):
        raise UsageError("name the project to give, with --cwd or --project")
    if cwd is None:
        settings.check_grantable(name)
    with server.connect(settings.url(context.db)) as connection:
        server.grant(connection, role, name)
        return server.members(connection)


def revoke(
    context: Context, role: str, cwd: Path | None = None, *, project: str | None = None
) -> list[Member]:
    from holdover.team import server  # late: it needs psycopg

    with server.connect(settings.url(context.db)) as connection:
        server.revoke(connection, role, _project_name(context, cwd, project))
        return server.members(connection)


def push(context: Context, cwd: Path | None = None, *, only_forgotten: bool = False) -> Transfer:
    db = context.db
    settings.url(db)
    if cwd is not None:
        settings.share(db, context.config, context.project(cwd).real)
    _take_in_edits(context)
    return transfer.push(db, context.config, context.env, only_forgotten=only_forgotten)


def pull(context: Context) -> Transfer:
    return transfer.pull(context.db, context.config, context.env)


def _project_name(context: Context, cwd: Path | None, project: str | None) -> str | None:
    if cwd is not None and project is not None:
        raise UsageError("name the project with --cwd or with --project, not both")
    if cwd is not None:
        return settings.project_at(context.db, context.config, context.project(cwd).real)[0]
    return None if project is None else settings.project_named(project)


def _take_in_edits(context: Context) -> None:
    """A skill's file may have been edited by hand."""
    for row in skills.every(context.db):
        Collection(context.db, context.config, context.env).current(row)
