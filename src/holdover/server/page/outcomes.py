"""What an action tells the user, and how it is taken back."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from holdover.api import Holdover
from holdover.errors import NotFoundError

UNDO_SECONDS = 600

Undo = Callable[[Holdover], object]


@dataclass
class Outcome:
    """`then` is the view to go to, if not the one on screen."""

    message: str
    undo: Undo | None = None
    then: str | None = None


class Undos:
    """They are held in memory only, because one may hold a text that has been erased from the store."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[float, Undo]] = {}

    def hold(self, undo: Undo) -> str:
        key = secrets.token_urlsafe(16)
        self._held[key] = (time.monotonic() + UNDO_SECONDS, undo)
        return key

    def find(self, key: str) -> Undo:
        self.drop_stale()
        if key not in self._held:
            raise NotFoundError("this can no longer be undone")
        return self._held[key][1]

    def drop(self, key: str) -> None:
        self._held.pop(key, None)

    def drop_stale(self) -> None:
        self._held = {key: held for key, held in self._held.items() if held[0] > time.monotonic()}
