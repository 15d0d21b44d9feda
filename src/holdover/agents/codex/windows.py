"""Codex's terminal windows, and notes of the thread that each was seen with."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection
from dataclasses import dataclass

from holdover.agents.base import Env
from holdover.agents.codex import root
from holdover.config.places import places
from holdover.switch import hooks_are_off
from holdover.system import processes

_OTHER_COMMANDS = {"app-server", "exec-server", "mcp-server", "exec", "e", "review", "sandbox", "login"}
_NOTES_LAST = 86400  # seconds, once the daemon has let go of the thread


@dataclass
class Window:
    pid: int
    started: float
    folder: str
    arguments: list[str]
    home: str
    off: bool  # HOLDOVER_DISABLE

    @classmethod
    def of(cls, pid: int) -> Window | None:
        """None if this process of Codex's is a server, a scripted run or a helper."""
        program, *arguments = processes.arguments(pid) or [""]
        name = os.path.basename(program).removesuffix(".exe")
        # A release is named for its platform until someone renames it.
        is_helper = name.startswith("codex-") and not name.startswith(("codex-x86_64", "codex-aarch64"))
        started = processes.start_time(pid)
        if is_helper or started is None or _OTHER_COMMANDS.intersection(arguments):
            return None
        folder = os.path.join(processes.folder(pid) or "", _chosen_folder(arguments))
        env = processes.environment(pid)
        return cls(pid, started, os.path.realpath(folder), arguments, home(env), hooks_are_off(env))


def home(env: Env) -> str:
    """Each of Codex's homes has a daemon of its own."""
    return os.path.realpath(root(env))


def _chosen_folder(arguments: list[str]) -> str:
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word in ("-C", "--cd"):
            return following
        if word.startswith("--cd="):
            return word.removeprefix("--cd=")
    return ""


@dataclass
class Note:
    """The window that a thread was in when it last called the hook."""

    pid: int
    written: float
    off: bool  # HOLDOVER_DISABLE, which still holds for the hook that follows the window's end

    def names(self, window: Window) -> bool:
        return window.pid == self.pid and window.started <= self.written + processes.CLOCK_SLACK


class Notes:
    def __init__(self, env: Env) -> None:
        self.folder = os.path.join(places(env).data, "hooks", "codex")

    def get(self, thread: str) -> Note | None:
        try:
            with open(self._file(thread), "rb") as file:
                pid, written, off = json.load(file)
            return Note(int(pid), float(written), bool(off))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, thread: str, window: Window, loaded: Collection[str]) -> None:
        """Also drops the old notes of threads that are no longer `loaded`."""
        now, hooks = time.time(), os.path.dirname(self.folder)
        try:
            for each in (os.path.dirname(hooks), hooks, self.folder):
                os.makedirs(each, mode=0o700, exist_ok=True)
            with open(self._file(thread), "w", encoding="ascii") as file:
                json.dump([window.pid, now, window.off], file)
            for name in os.listdir(self.folder):
                if name not in loaded and os.path.getmtime(self._file(name)) < now - _NOTES_LAST:
                    os.unlink(self._file(name))
        except OSError:
            pass  # windows are then matched by their times alone

    def _file(self, thread: str) -> str:
        return os.path.join(self.folder, os.path.basename(thread))
