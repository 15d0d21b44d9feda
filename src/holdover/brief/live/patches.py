"""Telling commits apart by the lines that they change, where neither message nor tree says."""

from __future__ import annotations

from collections.abc import Sequence

from holdover.brief.live.tree import LOG, MAX_PATHS, Tree, Unanswered

Patch = set[tuple[str, bool, str]]  # a file, whether the line was added, and the line

_DIFF = ("--patch", "--unified=0", "--root", "--no-renames", "--no-prefix", "--ignore-submodules")
_FILE = "diff --git "


class Patches:
    """Those of the session's commits, and of later ones in the same files: one git process for each."""

    def __init__(self, tree: Tree, own: Sequence[str], since: int) -> None:
        self._tree = tree
        self._own = own
        self._since = since
        self._known: dict[tuple[str, ...], dict[str, Patch]] = {}

    def undoes(self, later: str, earlier: str) -> bool:
        """Whether one of the session's commits is just the reverse of another."""
        own = self._of_session()
        return bool(own.get(earlier)) and own.get(later) == _reversed(own[earlier])

    def holder(self, sha: str, candidates: Sequence[str]) -> str | None:
        """The first candidate that makes all of a commit's changes, less those that the session redid."""
        own = self._of_session()
        everything: Patch = set().union(*own.values())
        lasting = everything - _reversed(everything)
        wanted = (own[sha] & lasting or lasting) if own.get(sha) else None
        files = sorted({name for name, _, _ in lasting})
        if not wanted or len(files) > MAX_PATHS:
            return None
        tips = ("HEAD", "--branches", "--remotes")
        others = self._read(f"--max-age={self._since}", "--full-history", *tips, "--", *files)
        return next((other for other in candidates if wanted <= others.get(other, set())), None)

    def _of_session(self) -> dict[str, Patch]:
        return self._read("--no-walk", *self._own, "--")

    def _read(self, *which: str) -> dict[str, Patch]:
        if which not in self._known:
            try:
                log = self._tree.ask("-c", "core.quotePath=false", *LOG, *_DIFF, "--format=commit %H", *which)
            except Unanswered:
                if not self._tree.scene.children.left():
                    raise
                log = ""  # a partial clone lacks the old contents
            self._known[which] = _parse(log)
        return self._known[which]


def _parse(log: str) -> dict[str, Patch]:
    patches: dict[str, Patch] = {}
    patch: Patch = set()
    name, in_hunk = "", False
    for line in log.replace("\0", "\n").split("\n"):
        if line.startswith("commit "):
            patch = patches.setdefault(line.removeprefix("commit "), set())
        elif line.startswith(_FILE):
            twice = line.removeprefix(_FILE)
            name, in_hunk = twice[: len(twice) // 2], False
        elif line.startswith("@@"):
            in_hunk = True
        # Which blank lines and brackets a diff shows depends on what else has changed.
        elif in_hunk and line.startswith(("+", "-")) and any(map(str.isalnum, line)):
            patch.add((name, line[0] == "+", line[1:]))
    return patches


def _reversed(patch: Patch) -> Patch:
    return {(name, not added, line) for name, added, line in patch}
