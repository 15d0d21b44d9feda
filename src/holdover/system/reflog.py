"""Where a work tree's HEAD has been, and when its stashes were made."""

from __future__ import annotations

from dataclasses import field

from holdover.light import light_dataclass
from holdover.system.git import LOG

# Git reads a commit for each entry, so the longer list is asked for only if the shorter falls short.
FEW, MANY = 100, 2000


@light_dataclass
class Move:
    """HEAD came to `commit` by `action`, such as "commit (amend): Fix it"."""

    commit: str
    time: int
    action: str

    @property
    def is_commit(self) -> bool:
        return self.action.startswith("commit")

    @property
    def is_by_jj(self) -> bool:
        return self.action == "export from jj"

    def rename(self) -> tuple[str, str] | None:
        """The old and the new name of the branch that was checked out."""
        match self.action.split(" "):
            case ["Branch:", "renamed", old, "to", new]:
                return old.removeprefix("refs/heads/"), new.removeprefix("refs/heads/")
        return None

    def switch(self) -> tuple[str, str] | None:
        """The names that HEAD moved from and to."""
        match self.action.split(" "):
            case ["checkout:", "moving", "from", old, "to", new]:
                return old, new
        return self.rename()


@light_dataclass
class Reflog:
    moves: list[Move] = field(default_factory=list)  # the newest first
    stashes: list[int] = field(default_factory=list)

    def since(self, time: float) -> list[Move]:
        """The last move before `time` and all the later ones, oldest first."""
        moves = []
        for move in self.moves:
            moves.append(move)
            if move.time < time:
                break
        return moves[::-1]

    def stashed_at(self, time: float) -> bool:
        """Whether a stash that is still there was made at about `time`."""
        return any(abs(stash - time) <= 2 for stash in self.stashes)

    def falls_short_of(self, time: float) -> bool:
        is_full = len(self.moves) + len(self.stashes) == FEW
        return is_full and all(move.time >= time for move in self.moves)


def command(entries: int) -> tuple[str, ...]:
    options = ("--walk-reflogs", "--date=unix", "--format=%H %gD %gs", f"--max-count={entries}")
    return (*LOG, *options, "HEAD", "refs/stash", "--")


def parse(output: str) -> Reflog:
    reflog = Reflog()
    for entry in filter(None, output.split("\0")):
        commit, selector, action = entry.split(" ", 2)
        ref, _, time = selector.removesuffix("}").rpartition("@{")
        if ref == "refs/stash":
            reflog.stashes.append(int(time))
        else:
            reflog.moves.append(Move(commit, int(time), action))
    return reflog
