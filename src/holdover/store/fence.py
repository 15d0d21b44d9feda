"""Keeping out of the store what a session did in an excluded folder, though it began elsewhere."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from holdover.agents.values import absolute
from holdover.config import Config
from holdover.digest import shell
from holdover.model import Event
from holdover.store import folders

LEFT_OUT = "[left out: it concerns an excluded folder]"
_CHANGE_FOLDER = ("cd", "pushd")
_KEPT_OF_A_REPLY = ("final", "sub", "undone")


class Fence:
    """Follows one session's events in order. `facts` are those that its last reading left.

    Nothing passes that happened in an excluded folder, or that names a path in one. The agent tells what it
    saw there, so neither do its words in the rest of that turn, nor any later summary.
    """

    def __init__(
        self, config: Config, facts: dict[str, Any] | None = None, *, shell_stays: bool = False
    ) -> None:
        self.config = config
        self.shell_stays = shell_stays
        left = (facts or {}).get("fence", {})
        self.is_inside: bool = left.get("inside", False)
        self.in_this_turn: bool = left.get("turn", False)
        self.has_been_inside: bool = left.get("ever", False)
        self.shell: str | None = left.get("shell")  # where a `cd` has left a shell that stays
        self._excluded: dict[str, bool] = {}

    def passed(self, event: Event) -> Event | None:
        """What may be stored of an event."""
        if not self.config.exclude:
            return event
        if event.amends:
            return self._amendment(event)
        is_there = self._follow(event)
        if is_there or any(map(self._is_excluded, self._folders_of(event))):
            self.in_this_turn = self.has_been_inside = True
        elif event.kind == "prompt":
            self.in_this_turn &= bool(event.data.get("mid_turn"))
            return event
        elif event.kind == "summary":
            return None if self.has_been_inside else event
        elif event.kind in ("command", "edit", "failure") or not self.in_this_turn:
            return event
        if event.kind != "reply" or event.data.get("final") is False or event.data.get("sub"):
            return None
        # Without its closing reply, the turn would pass for one that was cut off.
        kept = {name: event.data[name] for name in _KEPT_OF_A_REPLY if name in event.data}
        return Event("reply", event.key, event.time, LEFT_OUT, kept)

    def amended(self, facts: dict[str, Any]) -> dict[str, Any]:
        """The session's facts without what it took from there, and with all that it takes to go on."""
        dropped = ["exclude", "fence"]
        if self.has_been_inside:
            dropped.append("title")
        if self.is_inside:
            dropped.append("branch")
        facts = {name: value for name, value in facts.items() if name not in dropped}
        if self.config.exclude:
            left = {"inside": self.is_inside, "turn": self.in_this_turn, "ever": self.has_been_inside}
            facts |= {"exclude": self.config.exclude, "fence": {**left, "shell": self.shell}}
        return facts

    def _follow(self, event: Event) -> bool:
        """Whether the session was in an excluded folder. Of a stored or recorded event, only commands say."""
        if event.data.get("sub"):
            return bool(event.cwd and self._is_excluded(event.cwd))
        if cwd := self.shell or event.cwd or event.data.get("cwd"):
            self.is_inside = self._is_excluded(cwd)
        if self.shell_stays and event.kind == "command":
            for words, folder in self._programs(event):
                if words[0] in _CHANGE_FOLDER:
                    self.shell = self._path(words[-1] if words[1:] else "~", folder)
        return self.is_inside

    def _amendment(self, event: Event) -> Event | None:
        if any(map(self._is_excluded, self._folders_of(event))):
            return None
        if self.in_this_turn and event.kind not in ("command", "edit"):  # such as a subagent's report
            event.text = ""
            event.data.pop("output", None)
        return event

    def _folders_of(self, event: Event) -> Iterator[str]:
        """Those that it ran in or names."""
        if cwd := event.data.get("cwd"):
            yield cwd
        files = [
            event.text if event.kind == "edit" else "",
            event.data.get("read"),
            event.data.get("artifact"),
        ]
        yield from (os.path.dirname(path) for path in files if path)
        if event.kind == "command":
            for words, folder in self._programs(event):
                yield from self._named(words, folder)
        elif event.kind == "tool":
            yield from self._named(event.text.split(), event.cwd)

    def _programs(self, event: Event) -> Iterator[tuple[list[str], str | None]]:
        """Each one's words, with the files that it writes, and the folder that it starts in."""
        folder = self.shell or event.data.get("cwd") or event.cwd
        for part in shell.split(event.text):
            if words := [*part.words, *part.writes]:
                yield words, folder
            if part.program in _CHANGE_FOLDER and part.words[1:]:
                folder = self._path(part.words[-1], folder)

    def _named(self, words: list[str], folder: str | None) -> Iterator[str]:
        """`exclude` is about folders: `grep secret` or `secret.py` must not match the pattern `secret*`."""
        for before, word in pairwise(words):
            name = word.rpartition("=")[2].strip("'\",")
            path = self._path(name, folder)
            if (
                before in (*_CHANGE_FOLDER, "-C")
                or name.endswith("/")
                or (os.path.isabs(path) and os.path.isdir(path))
            ):
                yield path
            elif "/" in name and "://" not in name:
                yield os.path.dirname(path)

    def _path(self, name: str, folder: str | None) -> str:
        for variable in ("$HOME", "${HOME}"):
            name = "~" + name.removeprefix(variable) if name.startswith(variable) else name
        return absolute(self.config.places.expand(name), folder)

    def _is_excluded(self, folder: str) -> bool:
        if folder not in self._excluded:
            is_here = os.path.isabs(folder) and os.path.isdir(folder)
            found = folders.look_at(folder) if is_here else folders.Folder(folder, folder)
            self._excluded[folder] = found.is_excluded(self.config)
        return self._excluded[folder]
