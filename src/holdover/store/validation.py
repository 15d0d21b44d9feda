"""Checking what a caller gives to be recorded, so that nothing misshapen reaches the store."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime
from time import time as now
from typing import Any

from holdover.agents.values import absolute, todo_items, unix_time
from holdover.errors import UsageError
from holdover.model import Event, Kind
from holdover.system.text import printable

LONGEST_NAME, LONGEST_PATH = 200, 4096

# The keys of each kind's data, each with its type or its choices.
_ANY_KIND: dict[str, Any] = {"sub": bool, "aside": bool}
_DATA: dict[str, dict[str, Any]] = {
    "prompt": {"mid_turn": bool},
    "reply": {"final": bool},
    "question": {"options": list, "answer": str, "declined": bool},
    "command": {"cwd": str, "exit": int, "output": str}
    | dict.fromkeys(("background", "declined", "stopped", "ended", "user"), bool),
    "edit": {"ok": bool, "removed": bool},
    "plan": {"items": list, "task": str, "status": str},
    "summary": {"recap": bool},
    "tool": {"read": str, "artifact": str, "delegates": str, "failed": bool, "output": str},
    "failure": {"cause": ("limit", "error", "cancelled")},
}


def name(what: str, value: object, barred: str = "") -> str:
    """An id or a name: one short line, without the characters `barred`."""
    if not isinstance(value, str) or not 0 < len(value) <= LONGEST_NAME:
        raise UsageError(f"{what} must be text of 1 to {LONGEST_NAME} characters")
    if not value.isprintable() or value != value.strip() or any(mark in value for mark in barred):
        marks = "".join(f", no {mark!r}" for mark in barred)
        raise UsageError(f"{what} must have no control characters{marks} and no space at either end")
    return value


def folder(path: str) -> str:
    """An absolute path. One from another system stays as it is."""
    if not 0 < len(path) <= LONGEST_PATH or printable(path) != path:
        raise UsageError(f"cwd must be a path of 1 to {LONGEST_PATH} characters, with no control characters")
    return absolute(path, None) if path[0] == "/" or path[1:3] in (":\\", ":/") else os.path.abspath(path)


def moment(time: object) -> float:
    """Now, if no time is given."""
    seconds = now() if time is None else unix_time(time.timestamp() if isinstance(time, datetime) else time)
    if not seconds:
        raise UsageError("the time must be a Unix time or an ISO time, such as 2026-03-31T18:00Z")
    return seconds


def event(kind: Kind, text: str, time: float, data: Mapping[str, Any], cwd: str | None) -> Event:
    if kind not in _DATA:
        raise UsageError(f"unknown kind of event {kind!r}; the kinds are {', '.join(_DATA)}")
    if not isinstance(text, str) or not (text.strip() or kind in ("plan", "failure")):
        raise UsageError(f"a {kind} event needs text")
    data = {key: _checked(kind, key, value) for key, value in data.items() if value is not None}
    if kind == "edit":
        text, data = absolute(text, cwd), {"ok": True, **data}
    return Event(kind, os.urandom(16).hex(), time, text, data)


def _checked(kind: str, key: str, value: Any) -> Any:
    known = _DATA[kind] | _ANY_KIND
    wanted, about = known.get(key), f"{key!r} in the data of a {kind} event"
    if wanted is None:
        raise UsageError(f"unknown key {about}; its keys are {', '.join(known)}")
    if isinstance(wanted, tuple):
        if value not in wanted:
            raise UsageError(f"{about} must be one of {', '.join(wanted)}")
    elif type(value) is not wanted:
        raise UsageError(f"{about} must be of the type {wanted.__name__}")
    elif key == "options" and not all(isinstance(option, str) for option in value):
        raise UsageError(f"{about} must be a list of text")
    elif key == "items":
        items = todo_items(value, "text")
        if len(items) < len(value) or not all(item["text"] for item in items):
            raise UsageError(f'{about} must be a list like [{{"text": "Ship it", "status": "pending"}}]')
        return items
    return value
