"""Where a work tree's HEAD has been, read from its reflog file."""

from __future__ import annotations

import os

from holdover.system.repo import Checkout, is_hash

MAX_TAIL = 256 * 1024


class Move:
    """HEAD came to `commit` (None for an unborn branch) by `action`, such as "commit (amend): Fix it"."""

    __slots__ = ("action", "commit", "time")

    def __init__(self, commit: str | None, time: int, action: str) -> None:
        self.commit = commit
        self.time = time
        self.action = action

    @property
    def is_commit(self) -> bool:
        return self.action.startswith("commit")

    def switch(self) -> tuple[str, str] | None:
        """The names that a checkout moved from and to."""
        words = self.action.split(" ")
        return (words[3], words[5]) if words[:3] == ["checkout:", "moving", "from"] and words[5:] else None


def since(checkout: Checkout, time: float) -> list[Move]:
    """The last move before `time` and all the later ones, oldest first."""
    return _moves(os.path.join(checkout.git_dir, "logs", "HEAD"), time)


def stashed_at(checkout: Checkout, time: float) -> bool:
    """Whether a stash that is still there was made at about `time`."""
    stashes = _moves(os.path.join(checkout.common_dir, "logs", "refs", "stash"), time - 2)
    return any(abs(stash.time - time) <= 2 for stash in stashes)


def _moves(path: str, time: float) -> list[Move]:
    if not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_TAIL))
            tail = file.read(MAX_TAIL)
    except OSError:
        return []
    moves = []
    end = len(tail)
    while end > 0:
        start = tail.rfind(b"\n", 0, end) + 1
        entry, _, action = tail[start:end].partition(b"\t")
        end = start - 1
        words = entry.split(b" ")
        if len(words) < 5 or not words[-2].isdigit() or not is_hash(commit := words[1].decode("latin-1"), 40):
            continue
        text = action.decode("utf-8", "surrogateescape")
        moves.append(Move(commit if commit.strip("0") else None, int(words[-2]), text))
        if moves[-1].time < time:
            break
    return moves[::-1]
