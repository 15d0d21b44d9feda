"""`git status`, with every content filter switched off."""

from __future__ import annotations

import os

from holdover.system.deadline import Process
from holdover.system.git import CONFIG, EMPTY, Git, Settings
from holdover.system.paths import real, within

COMMAND = (
    "status",
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--ignore-submodules=dirty",  # or git would run in each submodule, with that one's filters
)

# How many words come before the path, for each kind of entry.
WORDS = {"1": 8, "u": 10, "?": 1}

BATCH = 200


class Status:
    """After `finish`, the sets hold paths relative to the root.

    `dirty` files differ from HEAD or are untracked. `unsure` ones were written after they were staged
    and kept their size: only their filter could tell whether they differ.
    """

    def __init__(self, git: Git) -> None:
        self.dirty: set[str] = set()
        self.conflicts: set[str] = set()
        self.unsure: set[str] = set()
        self._git = git
        self.config = git.start(*CONFIG)  # names the filters
        self._process = self.config
        self._filters: set[str] | None = None
        self._finished = False

    def start(self) -> None:
        if self._filters is not None or self._process.wait().status not in (0, 1):
            return
        settings = Settings(self.config.output)
        self._filters, options = set(settings.names("filter")), settings.without_filters()
        # A repository of dotfiles has the whole home folder as untracked files.
        untracked = "-uno" if within(real(os.path.expanduser("~")), self._git.root) else "-uall"
        self._process = self._git.start(*options, *COMMAND, untracked, env=EMPTY)

    def finish(self) -> Process | None:
        """Read the answer. Returns the git process that failed, if one did."""
        self.start()
        if self._process.wait().status != 0:
            return self._process
        if not self._finished:
            self._finished = True
            unstaged = self._parse()
            for start in range(0, len(unstaged) if self._filters else 0, BATCH):
                self._excuse_filtered(unstaged[start : start + BATCH])
        return None

    def _parse(self) -> list[str]:
        unstaged = []
        for entry in _fields(self._process):
            if entry[0] in WORDS:
                words = entry.split(" ", WORDS[entry[0]])
                self.dirty.add(words[-1])
                if entry[0] == "u":
                    self.conflicts.add(words[-1])
                elif entry.startswith("1 .M N") and words[4] == words[5]:
                    unstaged.append(words[-1])
        return unstaged

    def _excuse_filtered(self, names: list[str]) -> None:
        """Without its filter, an LFS file that was only touched looks modified. The index knows better."""
        attributes = self._git.start("check-attr", "-z", "filter", "--", *names)
        index = self._git.start("ls-files", "-z", "--debug", "--", *names)
        fields = _fields(attributes.wait())
        filters = self._filters or ()
        filtered = {name for name, value in zip(fields[::3], fields[2::3], strict=False) if value in filters}
        # Each path is followed by a NUL and five lines of "key: value", the next path straight after.
        name, *records = _fields(index.wait()) or [""]
        for record in records:
            *lines, following = record.split("\n", 5)
            words = " ".join(lines).split()
            if name in filtered:
                self._excuse(name, dict(zip(words[::2], words[1::2], strict=False)))
            name = following

    def _excuse(self, name: str, staged: dict[str, str]) -> None:
        try:
            now = os.lstat(os.path.join(self._git.root, name))
        except OSError:
            return
        if staged.get("size:") == str(now.st_size % 2**32):
            self.dirty.discard(name)
            if staged.get("mtime:") != "{}:{}".format(*divmod(now.st_mtime_ns, 10**9)):
                self.unsure.add(name)


def _fields(process: Process) -> list[str]:
    return [field for field in process.output.split("\0") if field]
