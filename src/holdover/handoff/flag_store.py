"""The flags that are set. Files only: a hook sets and claims flags without waiting for the store.

A start claims a flag by renaming it, which one process alone can do. The claim stays on disk until
`dispatch` has put its actions into the outbox, so a crash at any point loses nothing.
"""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from holdover.errors import UsageError
from holdover.handoff import flagfile, rules
from holdover.handoff.flagfile import CLAIMED, RUNTIME_NOTE, SCOPED, Audience, FlagFile, Folders
from holdover.handoff.log import Log, iso
from holdover.handoff.rules import Rule
from holdover.system.atomic import write_atomically
from holdover.system.processes import boot_time

EARLIEST = 10**9
BOOT_SLACK = 2  # a flag's time is in whole seconds


class FlagStore:
    def __init__(self, folders: Folders, now: Callable[[], float] = time.time) -> None:
        self.folders = folders
        self.config = folders.config
        self.now = now
        self.problems: set[str] = set()  # with the files that were read
        self._log = Log(folders.data)

    def log(self, text: str, *, once: bool = False) -> None:
        (self._log.write_once if once else self._log.write)(self.now(), text)

    def rule(self, name: str) -> Rule:
        return rules.rule(self.config, name)

    def everything(self) -> list[FlagFile]:
        """Flags and claims, oldest first. A file that is no flag is left: a script may be writing it."""
        found = []
        for path in self.folders.files():
            try:
                flag = flagfile.read(path, self.now())
            except FileNotFoundError:
                continue
            except flagfile.Invalid as error:
                self._complain(f"ignored {path}: {error}")
                continue
            if flag.time < EARLIEST and flag.name not in self.folders.known():
                continue  # some other program's, such as a .nvmrc, which must not be deleted as stale
            found.append(flag)
            if flag.garbled:
                self._complain(f"{flag.name}: ignored the details of {iso(flag.time)}: {flag.garbled}")
        return sorted(found, key=lambda flag: (flag.time, flag.path))

    def _complain(self, text: str) -> None:
        self.problems.add(text)
        self.log(text, once=True)

    def flags(self) -> list[FlagFile]:
        return [flag for flag in self.everything() if not flag.claimed]

    def expires(self, flag: FlagFile) -> float | None:
        most = self.rule(flag.name).max_age
        return None if most is None else flag.time + flag.delay + most + 1  # its time was rounded down

    def is_stale(self, flag: FlagFile) -> bool:
        expires = self.expires(flag)
        return (expires is not None and self.now() > expires) or self.is_void(flag.name, flag.time)

    def is_void(self, name: str, since: float) -> bool:
        """Not every system has a folder that a reboot empties, and `flag_dirs` are on disk."""
        return self.rule(name).lifetime == "boot" and since < boot_time() - BOOT_SLACK

    def is_private(self, flag: FlagFile, chat: str | None) -> bool:
        """Whether it has a `next` or `data` that this chat must not be told: they are its setter's."""
        return flag.has_details and chat != flag.audience.chat and not self.config.is_owner(chat)

    def seen_by(self, flag: FlagFile, chat: str | None) -> FlagFile:
        return replace(flag, next=None, data={}) if self.is_private(flag, chat) else flag

    def draft(self, name: str, audience: Audience) -> FlagFile:
        folder = self.folders.runtime if self.rule(name).lifetime == "boot" else self.folders.data
        if audience != Audience():
            folder = os.path.join(folder, SCOPED, hashlib.sha256(ascii(audience).encode()).hexdigest()[:16])
        return FlagFile(
            name, os.path.join(folder, f".{name}"), os.urandom(16).hex(), int(self.now()), audience
        )

    def write(self, flag: FlagFile) -> list[FlagFile]:
        """Set a flag. Returns those that it replaces."""
        content = flag.encode()
        if len(content) > flagfile.MAX_BYTES:
            raise UsageError("the flag's text and data are over the limit of 64 KiB; shorten them")
        replaced = [old for old in self.flags() if self._replaces(flag, old)]
        if self.folders.runtime != self.folders.data:
            write_atomically(os.path.join(self.folders.data, RUNTIME_NOTE), os.fsencode(self.folders.runtime))
        try:
            write_atomically(flag.path, content)
        except FileNotFoundError:  # its folder was emptied and removed just now
            write_atomically(flag.path, content)
        verb = "set again" if replaced else "set"
        self.log(f"{flag.name}: {verb}, in {flag.path}")
        for old in replaced:
            if old.path != flag.path:
                self.remove(old)
        return replaced

    def remove(self, flag: FlagFile) -> None:
        folder = os.path.dirname(flag.path)
        try:
            os.unlink(flag.path)
        except FileNotFoundError:
            return
        if os.path.basename(os.path.dirname(folder)) == SCOPED:
            with suppress(OSError):  # it has other flags
                os.rmdir(folder)

    def claim(self, wanted: Callable[[FlagFile], bool], chat: str | None = None) -> list[FlagFile]:
        """Fire the flags that are `wanted`, and take away the stale. Returns those that this call fired.

        One that is private to others than `chat` does its actions, and stays until they have been told.
        """
        chosen: list[FlagFile] = []
        for flag in reversed(self.flags()):
            if self.is_stale(flag):
                self._take(flag)
            elif wanted(flag) and any(self._replaces(newer, flag) for newer in chosen):
                self.remove(flag)
            elif wanted(flag):
                chosen.append(flag)
        return [flag for flag in reversed(chosen) if self._fire(flag, stays=self.is_private(flag, chat))]

    def claim_at_start(self, start: Audience, *, bare: bool = False) -> list[FlagFile]:
        """`bare` leaves the flags that have something to tell, for a moment that cannot tell it."""
        return self.claim(
            lambda flag: (
                flag.audience.admits(start)
                and self.rule(flag.name).fire == "start"
                and not (bare and flag.has_details)
            ),
            start.chat,
        )

    def pending(self, start: Audience) -> list[FlagFile]:
        return [flag for flag in self.flags() if flag.audience.admits(start) and not self.is_stale(flag)]

    def _replaces(self, new: FlagFile, old: FlagFile) -> bool:
        """Not if the setter of one may not read the other: then they are two people's."""
        same = new.name == old.name and new.audience.overlaps(old.audience)
        apart = self.is_private(old, new.audience.chat) or self.is_private(new, old.audience.chat)
        return same and not apart

    def _fire(self, flag: FlagFile, *, stays: bool) -> bool:
        rule = self.rule(flag.name)
        if not stays and (rule.gone == "fired" or (rule.gone == "succeeded" and not rule.acts("after"))):
            return self._take(flag)
        if rule.acts("after"):  # the flag stays, so its claim is a copy. The outbox acts on one copy only
            write_atomically(flag.path + CLAIMED + flag.id, flag.encode())
        return rule.acts("after")

    def _take(self, flag: FlagFile) -> bool:
        try:
            os.replace(flag.path, flag.path + CLAIMED + flag.id)
        except FileNotFoundError:
            return False
        except OSError as error:
            self.log(f"{flag.name}: cannot claim {flag.path}: {error.strerror}", once=True)
            return False
        return True
