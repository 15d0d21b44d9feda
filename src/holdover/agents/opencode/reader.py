"""OpenCode's messages and their parts as events."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from holdover.agents import open_sessions, sqlite
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.jsonl import MISSHAPEN
from holdover.agents.opencode import database, databases, files, tools
from holdover.agents.opencode.typed import unquoted
from holdover.agents.values import failure_cause, mapping, string, unix_time
from holdover.model import Event

Row = dict[str, Any]

_OTHER_PARTS = "agent compaction file patch reasoning retry snapshot step-finish step-start subtask".split()  # noqa: SIM905
_UNTITLED = ("New session - ", "Child session - ")
_USER_RAN = "The following tool was executed by the user"
_UNFINISHED = ("tool-calls", "length", "unknown", "error")


def _is_spoken(part: Row) -> bool:
    return part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))


class Converter:
    """Keys come from message ids, which stay the same when OpenCode moves a session to a newer store.

    `state["settled"]` says that none of the messages read so far was still being written.
    """

    def __init__(self, reading: Reading, session: Row) -> None:
        self.reading = reading
        self.state = reading.state
        self.revert = mapping(session.get("revert"))
        self.names_no_agent = "agent" in session and not session["agent"]
        if not (title := string(session.get("title"))).startswith(_UNTITLED):
            reading.facts["title"] = title
        reading.facts["continues"] = string(session.get("fork_session_id"))

    def events(self, messages: Iterable[tuple[Row, list[Row]]]) -> Iterator[Event]:
        for message, parts in messages:
            # What the user has undone stays in the store until their next prompt.
            undone = message["id"] == self.revert.get("messageID")
            if undone:
                ids = [part.get("id") for part in parts]
                cut = self.revert.get("partID")
                if not cut or cut not in ids:
                    break
                del parts[ids.index(cut) :]
            try:
                for event in self._message(message, parts):
                    if self.reading.head.parent:
                        event.data["sub"] = True
                    yield event
            except MISSHAPEN:
                self.reading.skip(None, "a message of an unexpected shape")
            if undone:
                break
        if self.revert:
            self.state["settled"] = False
        # The only marks of `opencode run` in 2.x: a window names its agent, and adds no quotes.
        by_script = self.names_no_agent and self.state.get("began_quoted", False)
        self.reading.facts["headless"] = self.reading.head.headless or by_script

    def _message(self, message: Row, parts: list[Row]) -> Iterator[Event]:
        self.state["time"] = time = database.created(message) or self.state.get("time", 0.0)
        for part in parts:
            if part.get("type") not in ("text", "tool", *_OTHER_PARTS):
                self.reading.note_unknown(f"part {part.get('type')}")
        role = message.get("role")
        if role == "user":
            self.state["settled"] = False  # its parts are written after it
            self.state["user_ran"] = any(p.get("synthetic") and p.get("text") == _USER_RAN for p in parts)
            if not self.reading.head.parent:
                yield from self._user(message["id"], parts, time)
        elif role == "assistant":
            yield from self._assistant(message, parts, time)
        elif role != "system":
            self.reading.note_unknown(role)

    def _user(self, key: str, parts: list[Row], time: float) -> Iterator[Event]:
        words = "\n".join(string(part.get("text")) for part in parts if _is_spoken(part)).strip()
        if not words and any(string(part.get("mime")).startswith("image/") for part in parts):
            words = "" if any(part.get("synthetic") for part in parts) else "[image]"
        if words:
            self.state.setdefault("began_quoted", unquoted(words) != words)
            mid_turn = time < self.state.get("busy_until", 0)
            yield Event("prompt", key, time, unquoted(words), {"mid_turn": mid_turn})
        elif task := next((part for part in parts if part.get("type") == "subtask"), None):
            command = string(task.get("command"))
            text = f"/{command}" if command else string(task.get("description"))
            yield Event("tool", key, time, text, {"request": True})

    def _assistant(self, message: Row, parts: list[Row], time: float) -> Iterator[Event]:
        key, error = message["id"], mapping(message.get("error"))
        completed = unix_time(mapping(message.get("time")).get("completed"))
        by_user = self.state.pop("user_ran", False) or bool(message.get("by_user"))
        self.state.update(settled=bool(completed), busy_until=completed)
        parts = [
            p for p in parts if p.get("type") == "tool" or (_is_spoken(p) and string(p.get("text")).strip())
        ]
        if message.get("summary") is True:
            text = "\n".join(string(part.get("text")) for part in parts).strip()
            if text and not error and (completed or message.get("finish")):
                yield Event("summary", key, time, text)
            parts = []
        cwd = self.state["cwd"] = string(mapping(message.get("path")).get("cwd")) or self.reading.head.cwd
        for number, part in enumerate(parts):
            if part["type"] == "tool":
                yield from tools.events(part, f"{key}:{number}", time, cwd, by_user=by_user)
                continue
            data: Row = {"final": False}
            if part is parts[-1] and not error and all(other["type"] == "text" for other in parts):
                if finish := message.get("finish"):
                    data["final"] = finish not in _UNFINISHED
                elif completed:
                    data = {}  # older releases do not say why the model stopped
            said = unix_time(mapping(part.get("time")).get("end")) or time
            yield Event("reply", f"{key}:{number}", said, part["text"].strip(), data)
        if error:
            yield _failure(error, f"{key}:error", completed or time)


def _failure(error: Row, key: str, time: float) -> Event:
    name = string(error.get("name") or error.get("type"))
    details = mapping(error.get("data")) or error
    text = string(details.get("message")) or name
    if "abort" in name.lower():
        return Event("failure", key, time, text, {"cause": "cancelled"})
    return Event("failure", key, time, text, {"cause": failure_cause(name, details.get("statusCode"), text)})


class OpenCodeReader(Reader):
    name = "opencode"
    project_folders: tuple[str, ...] = (".opencode",)

    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(".json"):
            return files.sources_at(path)
        return database.sources(path) if database.writer(path) == self.name else ()

    def head(self, source: Source) -> Head | None:
        return database.head(source) if source.name else files.head(source)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        store = database if source.name else files
        with store.opened(source, reading) as (session, messages):
            yield from Converter(reading, session).events(messages)

    def sources(self, directory: str) -> Iterable[Source]:
        return files.sources(directory) if os.path.isdir(directory) else database.sources(directory)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        return bool(source.name) and database.has_only_grown(source, state)

    def templates(self, env: Env, cwd: str | None) -> Iterable[tuple[str, str]]:
        from holdover.agents.opencode import commands  # late: it brings the editors of settings files

        return commands.texts(env, cwd, self.name, self.project_folders)

    def running(self, env: Env) -> Collection[str]:
        def candidates(arguments: list[str], started: float) -> Iterator[tuple[str, str | None, float]]:
            for heads in sqlite.ask_each(databases(env, self.name), database.active_since, started):
                for head in heads:
                    # A scripted run has ended with its process, unless this is one.
                    if not head.parent and (not head.headless or "run" in arguments or head.id in arguments):
                        yield head.id, head.cwd, head.last

        def is_agent(words: list[str]) -> bool:
            return open_sessions.program(words[0]) == self.name and "--service" not in words

        return open_sessions.find(is_agent, candidates)

    def callers(self, env: Env, named: list[str]) -> Collection[str]:
        """The commands of 1.x are told only that it runs them, so any open session may be the one."""
        return self.running(env)


READER = OpenCodeReader()
