"""Recording the sessions of an agent that keeps no transcript that Holdover reads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from holdover.api.context import Context, Path
from holdover.model import Kind
from holdover.store import recorded, sessions, validation
from holdover.store.viewer import UNRESTRICTED


def record(
    context: Context,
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
    recording = recorded.Recording(
        agent=validation.name("the agent's name", agent, ":"),
        id=validation.name("the session's id", session_id, "#"),
        time=validation.moment(time),
        cwd=None if cwd is None else validation.folder(context.places.expand(os.fspath(cwd))),
        chat=None if chat is None else validation.name("the chat", chat),
    )
    folder = recording.cwd
    if not folder and (stored := sessions.by_id(context.db, UNRESTRICTED, agent, session_id)):
        folder = stored.cwd
    event = validation.event(kind, text, recording.time, data or {}, folder)
    return recorded.write(context.db, context.config, recording, [event])
