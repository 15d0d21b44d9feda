"""Whether a person sat before a session, where its hook could tell and the agent's files cannot.

It is a plain file beside the store, so that the hook of a scripted run need not open the store.
"""

from __future__ import annotations

import os

FILE = "attended.txt"


def note(data: str, agent: str, session: str, *, by_person: bool) -> None:
    line = f"{'person' if by_person else 'script'} {agent} {session}"
    if not line.isprintable():
        return
    try:
        os.makedirs(data, mode=0o700, exist_ok=True)
        descriptor = os.open(os.path.join(data, FILE), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(f"{line}\n")
    except OSError:
        return  # a brief matters more, and the next write to the store reports the cause


def load(data: str) -> dict[str, bool]:
    """By "agent session". The last note counts: a person may take over what a script began."""
    try:
        with open(os.path.join(data, FILE), encoding="utf-8", errors="replace") as file:
            lines = [line.strip().partition(" ") for line in file]
    except OSError:
        return {}
    return {session: who == "person" for who, _, session in lines}
