"""A session file: a log of operations (`.jsonl`), or in older releases one document (`.json`)."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Head, Source
from holdover.agents.gemini_cli import messages, project
from holdover.agents.values import mapping, mappings, string

Row = dict[str, Any]


def document(path: str) -> list[Row]:
    """An older file as the records of a newer one: its header, then its messages."""
    with open(path, "rb") as file:
        content = file.read(jsonl.MAX_RECORD + 1)
    if len(content) > jsonl.MAX_RECORD:
        raise OSError("it is one record, and longer than 64 MiB")
    try:
        header = jsonl.parse(content) or {}
    except jsonl.Unreadable as error:
        raise OSError(f"it is {error}") from None
    found = mappings(header.pop("messages", None) or header.pop("history", None))
    return [{"sessionId": None, **header}, *found]


def is_session(path: str) -> bool:
    if path.endswith(".jsonl"):
        return any("sessionId" in row and "projectHash" in row for row in jsonl.first_records(path, 1))
    with open(path, "rb") as file:
        start = file.read(2**16)
    if b'"projectHash"' not in start and b'"gemini"' not in start:
        return False
    try:
        header, *found = document(path)
    except OSError:
        return os.path.basename(path).startswith("session-")  # so that the damage is reported
    return bool(found) and ("projectHash" in header or any(row.get("role") == "gemini" for row in found))


def head(path: str) -> Head | None:
    is_log = path.endswith(".jsonl")
    rows = jsonl.first_records(path, 20) if is_log else iter(document(path))
    if (first := next(rows, None)) is None:
        return None
    header = first if "sessionId" in first else {}  # else that line is damaged
    prompt = next(filter(None, map(messages.typed, chain([first], rows))), "")
    if not prompt and not header.get("sessionId"):
        return None
    directory, name = os.path.split(os.path.splitext(path)[0])
    session, parent = string(header.get("sessionId")) or name, None
    if header.get("kind") == "subagent":
        parent = "unknown" if os.path.basename(directory) == "chats" else os.path.basename(directory)
    return Head(
        id=session,
        cwd=project.cwd(path, string(header.get("projectHash"))),
        last=jsonl.last_time(path),
        parent=parent,
        headless=parent is None and project.is_headless(path, session, prompt),
    )


def is_calling_holdover(path: str) -> bool:
    """Whether the last message has a call that names Holdover, and has no result yet."""
    for line in reversed(jsonl.tail(path).splitlines()):
        if messages.role(row := mapping(line.decode(errors="replace"))):
            waiting = (call for call in mappings(row.get("toolCalls")) if not call.get("result"))
            return any("holdover" in f"{call.get('name')} {call.get('args')}" for call in waiting)
    return False


def rewind_targets(path: str, offset: int = 0) -> Iterator[str]:
    """The messages that are rewound to, found without parsing the other lines."""
    with open(path, "rb") as file:
        file.seek(offset)
        while line := file.readline(2**16):
            if b'"$rewindTo"' in line:
                value = line.rpartition(b'"$rewindTo"')[2].partition(b'"')[2]
                yield value.partition(b'"')[0].decode("latin-1")


def can_continue(source: Source, state: Row) -> bool:
    return (
        not state.get("unforeseen")
        and jsonl.has_only_grown(source, state)
        and not any(rewind_targets(source.path, state["offset"]))
    )
