"""Cursor's two kinds of source. Both are rewritten in place, so a chat is always read whole."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping

from holdover.agents import sqlite
from holdover.agents.base import Head, Reader, Reading, Source, files, subfolders
from holdover.agents.cursor import editor, transcript
from holdover.model import Event


class CursorReader(Reader):
    def sources(self, directory: str) -> Iterable[Source]:
        if os.path.isfile(directory):
            return editor.sources(directory)
        return [source for each in (directory, *subfolders(directory)) for source in files(each, ".jsonl")]

    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(".vscdb") and sqlite.is_database(path):
            return editor.sources(path)
        above = path.split(os.sep)[-3:-1]
        return [Source.of_file(path)] if path.endswith(".jsonl") and "agent-transcripts" in above else []

    def head(self, source: Source) -> Head | None:
        return editor.head(source.path, source.name) if source.name else transcript.head(source.path)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        return editor.read(source, reading) if source.name else transcript.read(source, reading)

    def cuts(self, sources: list[Source]) -> Mapping[str, int]:
        """Of a chat that both hold, the database counts: it has the results."""
        return {s.path: 0 for s in sources if not s.name} if any(s.name for s in sources) else {}


READER = CursorReader()
