"""The JSON file that older releases of Hermes wrote for each session, beside the database."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from holdover.agents.base import Head, Reading, Source
from holdover.agents.hermes import conversation, database
from holdover.agents.values import mapping, mappings, string, unix_time
from holdover.model import Event

Row = dict[str, Any]


def _load(path: str) -> Row:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        start = file.read(2000)
        found = mapping(start + file.read()) if '"session_start"' in start else {}
    if not (string(found.get("session_id")) and isinstance(found.get("messages"), list)):
        return {}
    cwd = found.get("cwd") or mapping(found.get("model_config")).get("cwd")
    return {**found, "id": found["session_id"], "source": found.get("platform"), "cwd": cwd}


def _home(path: str) -> str:
    return os.path.dirname(os.path.dirname(path))


def sources_at(path: str) -> Iterator[Source]:
    if session := _load(path):
        fuller = os.path.join(_home(path), "state.db")
        if not (os.path.isfile(fuller) and database.identify(fuller, session["id"])):
            yield Source.of_file(path)


def _time(value: object) -> float:
    """These times are local, unless they say otherwise."""
    try:
        return unix_time(datetime.fromisoformat(string(value)).timestamp())
    except (ValueError, OverflowError, OSError):
        return 0.0


def head(source: Source) -> Head | None:
    if not (session := _load(source.path)):
        return None
    return Head(
        id=session["id"],
        cwd=conversation.described(session)[0],
        last=_time(session.get("last_updated")) or os.path.getmtime(source.path),
        headless=conversation.is_scripted(session),
    )


def events(source: Source, reading: Reading) -> Iterator[Event]:
    from holdover.agents.hermes.reader import Reader

    if not (session := _load(source.path)):
        raise OSError("it no longer holds a session")
    reading.facts["first_branch"] = conversation.described(session)[1]
    reading.facts["chat"] = conversation.chat({**session, "cwd": None}, _home(source.path))
    rows = [{**row, "id": number} for number, row in enumerate(mappings(session["messages"]))]
    for row in rows:  # only the session's start and end are recorded
        row["timestamp"] = reading.head.last if row is rows[-1] else _time(session.get("session_start"))
    return Reader(reading).events(rows, copied=False)
