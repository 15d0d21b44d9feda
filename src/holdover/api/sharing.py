"""Export and import, and the team store. What they need is slow to load, so each method loads its own."""

from __future__ import annotations

import os

from holdover.api.core import Core, explained

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.api.core import Path
    from holdover.team.records import Transfer


class Sharing(Core):
    @explained
    def export_store(self, file: Path) -> Transfer:
        """Write every session, memory and skill to a file. Only what is indexed is written, so sync first."""
        from holdover.team import archive
        from holdover.team.outgoing import Outgoing

        self._take_in_edits()
        return archive.write(Outgoing(self._db, self.config), os.fspath(file))

    @explained
    def import_store(self, file: Path) -> Transfer:
        """Add what is new in an export, Holdover's or agentmemory's. A damaged file is refused whole."""
        from holdover.team import archive
        from holdover.team.incoming import Incoming

        return archive.read(Incoming(self._db, self.config, self.env, pulled=False), os.fspath(file))

    def _take_in_edits(self) -> None:
        """A skill's file may have been edited by hand."""
        from holdover.keep.skills.collection import Collection
        from holdover.store import skills

        for row in skills.every(self._db):
            Collection(self._db, self.config, self.env).current(row)
