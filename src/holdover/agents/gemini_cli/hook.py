"""Gemini CLI's command hooks.

What SessionStart adds is dropped after /clear, and under `-p` it costs the user their prompt on a resume.
No hook follows a compression. So those moments wait for the next BeforeAgent, which fires at every prompt.
A note for each session holds what is owed to it, how far its transcript has been looked through, and
which session its window had before. `hook/before_agent.py` reads it too.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.drivers import driver
from holdover.agents.gemini_cli import AGENT, hooks_file
from holdover.agents.gemini_cli.transcript import unwrapped
from holdover.agents.hooks import (
    Moment,
    NativeWire,
    Opening,
    Payload,
    caller,
    text,
    without_mentions,
)
from holdover.agents.values import text_of
from holdover.system.atomic import write_atomically

KEPT_SECONDS = 30 * 86400  # as long as Gemini CLI keeps a session
LOOKED_BACK = 8 * 2**20  # bytes


class GeminiWire(NativeWire):
    program = "gemini"
    resume_option = "--resume"
    no_one_shot = "Gemini CLI records every run as a session"
    events: Mapping[str, str] = {"SessionStart": "start", "BeforeAgent": "prompt", "SessionEnd": "end"}

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        name = "".join(c for c in text(payload, "session_id")[:100] if c.isascii() and c.isalnum())
        note = os.path.join(notes, f"{name}.json")
        if self.events.get(text(payload, "hook_event_name")) == "prompt":
            return self._at_prompt(payload, env, note)
        moment = super().moment(payload, env, notes)
        moment = moment and self._with_driver(moment, env)
        if moment is None or moment.event == "end":
            return moment
        waits = moment.headless or moment.event == "clear"
        _prune(notes)
        _save(note, moment.event if waits else None, _size(moment.transcript), moment.left)
        return None if waits else moment

    def _at_prompt(self, payload: Payload, env: Env, note: str) -> Moment | None:
        owed, left = _owed(note, text(payload, "transcript_path"))
        moment = self.located(owed or "prompt", payload)
        if moment is None:
            return None
        moment.prompts_follow = bool(owed)  # this very call shows it
        moment.left = left if owed == "clear" else ""
        return self._with_driver(moment, env)

    def submitted(self, prompt: str) -> str:
        return super().submitted(unwrapped(prompt))

    def hears_prompts(self, env: Env) -> bool:
        return any(wired.places(wired.plain_json(hooks_file(env)), "BeforeAgent", AGENT.name))

    def opening(self, brief: str) -> Opening:
        return [f"--prompt-interactive={without_mentions(brief)}"], {}

    def _with_driver(self, moment: Moment, env: Env) -> Moment:
        """Say whether a script or a person drives it, by Gemini CLI's own rule, and in which process."""
        if not (gemini := caller(self.program)):
            return moment
        who = driver(gemini, env)
        if who == "editor":  # its process outlives the threads that the user has closed
            return replace(moment, attended=True)
        return replace(moment, window=gemini.pid, headless=who == "script")


def _owed(note: str, transcript: str) -> tuple[str | None, str]:
    """The moment that the session has yet to be told of, and the session that its window had before."""
    size = _size(transcript)
    try:
        with open(note, encoding="ascii") as file:
            owed, seen, left = json.load(file)
    except (OSError, ValueError, TypeError):  # its start was missed
        answered = any(record.get("type") == "gemini" for record in _records(transcript, 0, b'"gemini"'))
        owed, seen, left = None if answered else "start", size, ""
    if any(map(_is_snapshot, _records(transcript, seen, b"<state_snapshot>"))):
        owed = "compacted"
    if owed or seen != size or not os.path.exists(note):
        _save(note, None, size)
    return (str(owed) if owed else None), str(left)


def _records(path: str, offset: int, holding: bytes) -> Iterator[Payload]:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            file.seek(max(offset, _size(path) - LOOKED_BACK))
            for line in file:
                if holding in line and line.startswith(b"{"):
                    try:
                        yield json.loads(line)
                    except ValueError:
                        continue


def _is_snapshot(record: Payload) -> bool:
    return record.get("type") == "user" and "<state_snapshot>" in text_of(record.get("content"))


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _save(note: str, owed: str | None, seen: int, left: str = "") -> None:
    try:
        write_atomically(note, json.dumps([owed, seen, left]).encode())
    except OSError:  # a full or read-only disk: with no note, the transcript tells whether a start is owed
        with suppress(OSError):
            os.unlink(note)


def _prune(notes: str) -> None:
    try:
        with os.scandir(notes) as entries:
            for entry in entries:
                if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                    os.unlink(entry.path)
    except OSError:
        pass


WIRE = GeminiWire()
