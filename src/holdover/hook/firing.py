"""The record of each agent's last call, which `doctor` reads."""

from __future__ import annotations

import json
import os
import time

from holdover.errors import HoldoverError


def folder(data: str) -> str:
    return os.path.join(data, "hooks")


def record(data: str, agent: str, event: str, error: str | None = None) -> None:
    """Unlike `write_atomically`, this does not wait for the disk."""
    if error:
        from holdover.redact import redact

        error = redact(error)
    path = os.path.join(folder(data), f"{agent}.json")
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        for each in (data, folder(data)):
            os.makedirs(each, mode=0o700, exist_ok=True)
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(json.dumps({"time": time.time(), "event": event, "error": error}).encode())
        os.replace(temporary, path)
    except OSError:
        if os.path.exists(temporary):
            os.unlink(temporary)


def describe(error: Exception) -> str:
    """Other errors' words might quote the payload or a transcript."""
    if isinstance(error, HoldoverError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}"
