"""Whether Gemini CLI's `BeforeAgent` is only a prompt, which `quiet` may answer.

It also stands in for the moments that have no usable hook: a clear, a scripted start, a compression, and
`/resume`. This reads the notes that the whole hook keeps of them, and leaves any doubt to that.
"""

from __future__ import annotations

import json
import os

MOST_UNSEEN = 2**20  # bytes of the transcript; the whole hook reads more, and notes how far it came
# What is put round the user's words would hide the cues at their ends.
_ADDED = ("_context>", "--- Content from referenced files")


def is_only_a_prompt(data: str, agent: str, session: str, transcript: str, prompt: str) -> bool:
    if any(mark in prompt for mark in _ADDED):
        return False
    name = "".join(c for c in session[:100] if c.isascii() and c.isalnum())
    try:
        owed, seen, _ = json.loads(_read(os.path.join(data, "hooks", agent, f"{name}.json")))
        if owed or not 0 <= os.path.getsize(transcript) - seen <= MOST_UNSEEN:
            return False
        return b"<state_snapshot>" not in _read(transcript, seen) and _has_a_window(data, agent, session)
    except (OSError, ValueError, TypeError):
        return False


def _has_a_window(data: str, agent: str, session: str) -> bool:
    """After `/resume` the window is still noted with the session that it had before."""
    folder = os.path.join(data, "windows", agent)
    return any(_read(os.path.join(folder, pid)) == session.encode() for pid in os.listdir(folder))


def _read(path: str, offset: int = 0) -> bytes:
    if not os.path.isfile(path):  # a pipe would block
        return b""
    with open(path, "rb") as file:
        file.seek(offset)
        return file.read(MOST_UNSEEN)
