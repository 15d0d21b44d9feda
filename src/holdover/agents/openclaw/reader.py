"""What OpenClaw adds to pi's messages: wrappers round a prompt, and turns that nobody asked for."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.openclaw import DATABASE, archive, database, databases
from holdover.agents.openclaw.tools import Tools
from holdover.agents.openclaw.typed import is_openclaws, is_unprompted, unwrapped
from holdover.agents.pi import reader as pi
from holdover.agents.pi import transcript
from holdover.agents.sqlite import ask_each
from holdover.agents.values import mapping
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_REPLY_TAG = pattern(r"\[\[\s*(?:reply_to[^\]\n]{0,100}|audio_as_voice\s*)\]\]|</?final>")
_SILENT = ("NO_REPLY", "HEARTBEAT_OK")


class Converter(pi.Converter):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.tools = Tools(self.state, reading.head.cwd)

    def header(self, row: Row) -> None:
        """A parent session may be another chat's, which this one does not continue."""

    def typed(self, message: Row) -> str:
        text = unwrapped(super().typed(message))
        self.state["unprompted"] = is_unprompted(text)
        from_person = mapping(message.get("provenance")).get("kind", "external_user") == "external_user"
        return text if from_person and not is_openclaws(text) else ""

    def message(self, message: Row, key: str, time: float) -> Iterator[Event]:
        state = self.state
        for event in super().message(message, key, time):
            if event.kind == "reply":
                event.text = _REPLY_TAG.sub("", event.text).strip()
                # Kept only where it is what ends a turn.
                if event.text in _SILENT and (state.get("unprompted") or state.get("replied")):
                    continue
            if state.get("unprompted"):  # a heartbeat neither answers a question nor finishes the work
                if event.kind not in ("reply", "command", "edit"):
                    continue
                event.data["aside"] = True
            elif not event.amends:
                state["replied"] = event.kind == "reply"
            yield event


def _database_events(source: Source, reading: Reading) -> Iterator[Event]:
    converter, state = Converter(reading), reading.state
    with database.open_store(source.path) as db:
        stretch = database.Stretch(db, source)
        reading.facts["chat"] = database.chat(stretch.key)
        if stretch.is_latest:  # a label names the chat as it is now
            reading.facts["named"] = stretch.label()
        if "seq" not in state:
            converter.branches = transcript.Branches(lambda: stretch.entries(stretch.start))
        for seq, row in stretch.entries(state.get("seq", stretch.start), reading.skip):
            try:
                yield from converter.convert(seq, row)
            except jsonl.MISSHAPEN:
                reading.skip(seq, "a record of an unexpected shape")
        last = stretch.last().get("seq", stretch.start)
        state.update(seq=last, proof=stretch.proof(last))


class OpenClawReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        if database.is_store(path):
            return database.sources(path)
        return [Source.of_file(path)] if archive.is_transcript(path) else []

    def head(self, source: Source) -> Head | None:
        return database.head(source) if source.name else archive.head(source)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        if source.name:
            return _database_events(source, reading)
        reading.facts["chat"] = database.chat(archive.key_of(source.path, reading.head.id))
        return Converter(reading).events(source)

    def sources(self, directory: str) -> Iterable[Source]:
        return database.sources(directory) if directory.endswith(DATABASE) else archive.sources(directory)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        return database.can_continue(source, state) if source.name else transcript.can_continue(source, state)

    def running(self, env: Env) -> Collection[str]:
        return {name for ids in ask_each(databases(env), database.running) for name in ids}


READER = OpenClawReader()
