"""OpenCode's JSON store: `session/<project>/`, `message/<session>/` and `part/<message>/` in `storage/`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from holdover.agents.base import Head, Reading, Source
from holdover.agents.opencode import database, databases_in
from holdover.agents.sqlite import ask_each
from holdover.agents.values import mapping

Row = dict[str, Any]

MESSAGE_SIZE = 8000  # bytes, with its parts: a rough figure that saves opening every folder


def sources(directory: str) -> Iterator[Source]:
    return _sources(directory, _json_files(directory))


def sources_at(path: str) -> Iterator[Source]:
    directory = os.path.dirname(path)
    if os.path.basename(os.path.dirname(directory)) == "session" and os.path.basename(path).startswith(
        "ses_"
    ):
        yield from _sources(directory, [path])


def _sources(directory: str, paths: list[str]) -> Iterator[Source]:
    storage = os.path.dirname(os.path.dirname(directory))
    moved = _moved(os.path.dirname(storage))
    for path in paths:
        if (name := _stem(path)) in moved:
            continue
        # Files are rewritten in place, but only those of the last message.
        messages = _json_files(os.path.join(storage, "message", name))
        parts = _json_files(os.path.join(storage, "part", _stem(messages[-1]))) if messages else []
        try:
            changed = max(os.stat(file).st_mtime_ns for file in (path, *messages[-1:], *parts))
        except FileNotFoundError:
            continue
        yield Source(path, f"{len(messages)}:{len(parts)}:{changed}", MESSAGE_SIZE * len(messages))


def _moved(directory: str) -> set[str]:
    """The sessions that OpenCode has copied into a database. It leaves their files behind."""
    return {
        name for ids in ask_each(databases_in(directory, "opencode"), database.session_ids) for name in ids
    }


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")


def _json_files(directory: str) -> list[str]:
    try:
        with os.scandir(directory) as entries:
            return sorted(entry.path for entry in entries if entry.name.endswith(".json") and entry.is_file())
    except (FileNotFoundError, NotADirectoryError, ValueError):  # the last: an id that no folder can have
        return []


def _load(path: str) -> Row:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return {"id": _stem(path), **row} if (row := mapping(file.read())) else {}


def _session(path: str) -> Row:
    if session := _load(path):
        return session
    raise OSError("it is not a JSON object")


def _children(storage: str, kind: str, parent: Row, reading: Reading) -> list[Row]:
    rows = []
    for path in _json_files(os.path.join(storage, kind, os.path.basename(str(parent["id"])))):
        if row := _load(path):
            rows.append(row)
        else:
            reading.skip(None, f"a {kind} file that is not a JSON object")
    return rows


def head(source: Source) -> Head:
    session = _session(source.path)
    about = (session.get(name) for name in ("directory", "parentID", "permission"))
    return database.session_head(str(session["id"]), *about, *mapping(session.get("time")).values())


@contextmanager
def opened(source: Source, reading: Reading) -> Iterator[tuple[Row, database.Messages]]:
    """A session and its messages, as the database gives them."""
    storage = os.path.dirname(os.path.dirname(os.path.dirname(source.path)))
    session = _session(source.path)
    # Ids hold a clock that has wrapped round, so they give no order.
    messages = sorted(_children(storage, "message", session, reading), key=database.created)
    yield session, ((m, _children(storage, "part", m, reading)) for m in messages)
