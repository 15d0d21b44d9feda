"""Kilo's sessions, which have OpenCode's form."""

from __future__ import annotations

from collections.abc import Iterable

from holdover.agents.base import Source
from holdover.agents.opencode import database
from holdover.agents.opencode.reader import OpenCodeReader


class KiloReader(OpenCodeReader):
    name = "kilo"
    project_folders = (".kilo", ".kilocode")

    def sources_at(self, path: str) -> Iterable[Source]:
        return database.sources(path) if database.writer(path) == self.name else ()


READER = KiloReader()
