"""Recording the sessions of an agent that keeps no transcript that Holdover reads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from holdover.api.core import Core, Path, explained
from holdover.model import Kind


class Recording(Core):
    @explained
    def record(
        self,
        session_id: str,
        kind: Kind,
        text: str,
        *,
        agent: str,
        cwd: Path | None = None,
        chat: str | None = None,
        time: float | str | datetime | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> int | None:
        """Add an event to a session, which begins with its first. It is on the disk when this returns.

        `agent` is any name. `cwd` and `chat` count the first time that they are given. `time` defaults to
        now, and docs/store.md lists what `data` may hold. Returns the event's number, or None if it is not
        kept: the project is excluded, the session is forgotten, or its transcript is indexed.
        """
        from holdover.store import given, recorded

        recording = recorded.Recording(
            agent=given.name("the agent's name", agent, ":"),
            id=given.name("the session's id", session_id, "#"),
            time=given.moment(time),
            cwd=None if cwd is None else given.folder(self.places.expand(os.fspath(cwd))),
            chat=None if chat is None else given.name("the chat", chat),
        )
        sql = "SELECT cwd FROM sessions WHERE id = ? AND agent = ?"
        folder = recording.cwd or self._db.value(sql, session_id, agent)
        event = given.event(kind, text, recording.time, data or {}, folder)
        return recorded.write(self._db, self.config, recording, [event])
