"""Which threads are open, and in which window.

A Codex process holds the rollout and the lock of each thread that it has loaded. By default that process is
one daemon for all windows. It keeps a thread for a minute after the user has quit or left it, and does not
say whose a thread is. So windows and threads are matched here: by the hook's notes, and else by their times.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection
from dataclasses import dataclass

from holdover.agents.base import Env
from holdover.agents.codex import rollouts, root
from holdover.places import places
from holdover.switch import hooks_are_off
from holdover.system import processes

_OTHER_COMMANDS = {"app-server", "exec-server", "mcp-server", "exec", "e", "review", "sandbox", "login"}
_NOTES_LAST = 86400  # seconds, once the daemon has let go of the thread


_LOCKS = "thread-writer-locks"
_APPS = ("desktop", "vscode")  # in the names of clients whose windows cannot be seen
_STALLED = 600  # seconds of silence, after which a turn with no window is taken to be stuck
_A_FEW_FRAMES = 0.15  # seconds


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


@dataclass
class Thread:
    id: str
    home: str
    loaded: float
    rollout: str = ""  # there is none before the first prompt
    written: float = 0.0
    folder: str | None = None
    parent: str | None = None
    in_app: bool = False
    note: Note | None = None

    def is_at_work(self) -> bool:
        """The daemon finishes a turn whose window has gone."""
        try:
            return time.time() - self.written < _STALLED and rollouts.is_at_work(self.rollout)
        except OSError:
            return False


def is_daemon(arguments: list[str]) -> bool:
    """Whether a Codex process with these arguments serves any number of clients."""
    listens = any("unix://" in word or "ws://" in word for word in arguments)
    return "app-server" in arguments and (listens or "--managed-daemon" in arguments)


def held_by(pid: int) -> dict[str, list[str]]:
    """The rollout and the lock of each thread that a process has loaded."""
    held: dict[str, list[str]] = {}
    for path in processes.open_files(pid):
        folder, name = os.path.split(path)
        if name.endswith(".jsonl") and name.startswith("rollout-"):
            held.setdefault(rollouts.thread_id(path), []).append(path)
        elif os.path.basename(folder) == _LOCKS and not name.startswith("."):
            held.setdefault(name.removesuffix(".lock"), []).append(path)
    return held


def _thread(name: str, home: str, paths: list[str]) -> Thread:
    thread = Thread(name, home, min(map(os.path.getmtime, paths)))
    for path in paths:
        if path.endswith(".jsonl"):
            meta = rollouts.meta(path)
            thread.rollout, thread.written = path, os.path.getmtime(path)
            thread.folder = os.path.realpath(cwd) if isinstance(cwd := meta.get("cwd"), str) else None
            thread.parent = rollouts.parent(meta, path)
            thread.in_app = any(app in str(meta.get("originator")).lower() for app in _APPS)
    return thread


class OpenThreads:
    """A look at the processes. `shown` has, by each window's process id, the thread that it shows."""

    def __init__(self, env: Env) -> None:
        self.notes = Notes(env)
        self.private: set[str] = set()  # threads of processes that serve one client, and end with it
        self.shared: dict[str, Thread] = {}
        self.windows: list[Window] = []
        self.shown: dict[int, Thread] = {}
        clients = []
        for pid in processes.named("codex"):
            held = held_by(pid)
            if is_daemon(processes.arguments(pid)):
                self._add_shared(held, home(processes.environment(pid)))
            elif held:
                self.private.update(held)
            else:
                clients.append(pid)
        if self.shared:
            self.windows = sorted(filter(None, map(Window.of, clients)), key=lambda window: -window.started)
            self._match()

    def running(self) -> set[str]:
        shown = {thread.id for thread in self.shown.values()}
        in_apps = {thread.id for thread in self.shared.values() if thread.in_app and not thread.note}
        found = self.private | shown | in_apps
        return found | {t.id for t in self.shared.values() if t.id not in found and t.is_at_work()}

    def window_of(self, name: str, *, just_prompted: bool) -> Window | None:
        """The window of a thread that is calling its hook."""
        thread = self.shared.get(name)
        if thread is None or thread.parent:
            return None
        for window in self.windows:
            if self.shown.get(window.pid) is thread or (thread.note and thread.note.names(window)):
                return window
        if thread.in_app or not just_prompted:
            return None

        def likelihood(window: Window) -> tuple[bool, bool, float]:
            left = self.shown.get(window.pid)
            here = thread.folder in (window.folder, left.folder if left else "")
            typed = processes.last_input(window.pid)  # known only to some seconds
            return window.started <= thread.loaded, here, typed // 8

        # It is no window's first thread, so one of them has turned to it, by /new or /resume.
        ranked = [(likelihood(window), window) for window in self.windows if window.home == thread.home]
        best = max((rank for rank, _ in ranked), default=None)
        likeliest = [window for rank, window in ranked if rank == best]
        return self._just_prompted(likeliest) if len(likeliest) > 1 else next(iter(likeliest), None)

    def _just_prompted(self, windows: list[Window]) -> Window:
        """It is drawing its spinner now, and not for the thread that it showed before."""
        before = {window.pid: processes.bytes_written(window.pid) for window in windows}
        time.sleep(_A_FEW_FRAMES)

        def likelihood(window: Window) -> tuple[bool, bool, float]:
            left = self.shown.get(window.pid)
            draws = processes.bytes_written(window.pid) > before[window.pid]
            return not (left and left.rollout and left.is_at_work()), draws, left.written if left else 0.0

        return max(windows, key=likelihood)

    def _add_shared(self, held: dict[str, list[str]], home: str) -> None:
        for name, paths in held.items():
            try:
                self.shared[name] = _thread(name, home, paths)
            except OSError:
                continue  # it was archived or deleted just now

    def _match(self) -> None:
        free = []
        for thread in sorted(self.shared.values(), key=lambda thread: thread.written):
            note = self.notes.get(thread.id)
            window = next((window for window in self.windows if note and note.names(window)), None)
            if note and (window or note.written >= thread.loaded):  # else it was loaded anew since
                thread.note = note
            if window:
                self.shown[window.pid] = thread  # of several, the last one written to
            elif not thread.parent:
                free.append(thread)
        for choose in (_named, _first_here, _taken_up, _first_anywhere):
            for window in self.windows:
                its_daemons = [thread for thread in free if thread.home == window.home]
                if window.pid not in self.shown and (chosen := choose(window, its_daemons)):
                    self.shown[window.pid] = chosen
                    free.remove(chosen)


def _named(window: Window, threads: list[Thread]) -> Thread | None:
    named = (thread for thread in threads if thread.id in window.arguments)
    return next(named, None) if "resume" in window.arguments else None


def _first_here(window: Window, threads: list[Thread]) -> Thread | None:
    return _first_anywhere(window, [thread for thread in threads if thread.folder in (window.folder, None)])


def _first_anywhere(window: Window, threads: list[Thread]) -> Thread | None:
    """A window has the daemon load a thread as it opens."""
    later = (t for t in threads if t.loaded >= window.started and not t.note and not t.in_app)
    return min(later, key=lambda thread: thread.loaded, default=None)


def _taken_up(window: Window, threads: list[Thread]) -> Thread | None:
    """A thread that is resumed while the daemon still has it is not loaded again, and calls no hook."""
    here = (thread for thread in threads if thread.folder == window.folder)
    possible = (t for t in here if t.written >= window.started or "resume" in window.arguments)
    return max(possible, key=lambda thread: thread.written, default=None)
