"""Export and import, and the team store. What they need is slow to load, so each method loads its own."""

from __future__ import annotations

import os

from holdover.api.core import Core, Path, explained
from holdover.errors import HoldoverError, UsageError
from holdover.model import Member, Remote, Transfer
from holdover.store import skills


class Sharing(Core):
    @explained
    def export_store(self, file: Path) -> Transfer:
        """Write every session, memory and skill to a file. Only what is indexed is written, so sync first."""
        from holdover.team import archive
        from holdover.team.outgoing import Outgoing

        self._take_in_edits()
        return archive.write(Outgoing(self._db, self.config), self.places.expand(os.fspath(file)))

    @explained
    def import_store(self, file: Path) -> Transfer:
        """Add what is new in an export, Holdover's or agentmemory's. A damaged file is refused whole."""
        from holdover.team import archive
        from holdover.team.incoming import Incoming

        incoming = Incoming(self._db, self.config, self.env, pulled=False)
        return archive.read(incoming, self.places.expand(os.fspath(file)))

    @explained
    def add_remote(self, url: str) -> Remote:
        """Name the team store, by a PostgreSQL URL without a password. It is not contacted."""
        from holdover.team import settings

        with self._db.writing(durably=True):
            settings.add(self._db, url)
        return settings.describe(self._db)

    @explained
    def remotes(self) -> list[Remote]:
        """The team store, if there is one."""
        from holdover.team import settings

        return [settings.describe(self._db)] if self._db.meta("remote.url") else []

    @explained
    def remove_remote(self, cwd: Path | None = None) -> Remote:
        """Stop using the team store, or only stop pushing the project at `cwd`. Nothing is erased."""
        from holdover.team import settings

        db = self._db
        remote = settings.describe(db)
        with db.writing(durably=True):
            if cwd is None:
                settings.remove(db)
                return remote
            name = self._project_name(cwd, None)
            if not db.run("DELETE FROM shared_projects WHERE name = ?", name).rowcount:
                raise HoldoverError(f"{name} is not among the projects that are pushed")
        return settings.describe(db)

    @explained
    def init_remote(self) -> list[Member]:
        """Create the team store's schema, or bring it up to date. The role that creates it owns it."""
        from holdover.team import server, settings

        with server.connect(settings.url(self._db), check=False) as connection:
            server.migrate(connection)
            return server.members(connection)

    @explained
    def members(self) -> list[Member]:
        """Who was given which projects. This, `grant` and `revoke` are for the team store's owner."""
        from holdover.team import server, settings

        with server.connect(settings.url(self._db)) as connection:
            return server.members(connection)

    @explained
    def grant(self, role: str, cwd: Path | None = None, *, project: str | None = None) -> list[Member]:
        """Let a PostgreSQL role read and push a project: the one at `cwd`, or one by name. `*` is all."""
        from holdover.team import server, settings

        if not (name := self._project_name(cwd, project)):
            raise UsageError("name the project to give, with --cwd or --project")
        if cwd is None:
            settings.check_grantable(name)
        with server.connect(settings.url(self._db)) as connection:
            server.grant(connection, role, name)
            return server.members(connection)

    @explained
    def revoke(self, role: str, cwd: Path | None = None, *, project: str | None = None) -> list[Member]:
        """Take a project from a member; or, if none is named, remove the member."""
        from holdover.team import server, settings

        with server.connect(settings.url(self._db)) as connection:
            server.revoke(connection, role, self._project_name(cwd, project))
            return server.members(connection)

    @explained
    def push(self, cwd: Path | None = None, *, only_forgotten: bool = False) -> Transfer:
        """Send what is new in the named projects, and the global memories and skills. Sync first.

        `cwd` names one more project, for good. `only_forgotten` erases there what was forgotten here,
        and no more; forgetting tries that by itself.
        """
        from holdover.team import settings, transfer

        db = self._db
        settings.url(db)
        if cwd is not None:
            settings.share(db, self.config, self._project(cwd).real)
        self._take_in_edits()
        return transfer.push(db, self.config, self.env, only_forgotten=only_forgotten)

    @explained
    def pull(self) -> Transfer:
        """Fetch what is new in the projects that the user was given, and from the user's other machines."""
        from holdover.team import transfer

        return transfer.pull(self._db, self.config, self.env)

    def _project_name(self, cwd: Path | None, project: str | None) -> str | None:
        from holdover.team import settings

        if cwd is not None and project is not None:
            raise UsageError("name the project with --cwd or with --project, not both")
        if cwd is not None:
            return settings.project_at(self._db, self.config, self._project(cwd).real)[0]
        return None if project is None else settings.project_named(project)

    def _take_in_edits(self) -> None:
        """A skill's file may have been edited by hand."""
        from holdover.keep.skills.collection import Collection

        for row in skills.every(self._db):
            Collection(self._db, self.config, self.env).current(row)
