"""What became of the commits that the session made."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from itertools import pairwise

from holdover.brief.checks.context import SLACK, clean, few
from holdover.brief.checks.tree import MAX_PATHS, Tree, Unanswered
from holdover.digest.claims import Commit
from holdover.model import Check, Verdict
from holdover.system import repo
from holdover.system.git import LOG

FORMAT = "--format=%H%n%T%n%P%n%at%n%ct%n%D%n%s%n%b"
DECORATE = (
    "--decorate=full",
    "--decorate-refs=HEAD",
    "--decorate-refs=refs/heads",
    "--decorate-refs=refs/remotes",
)
ON_NO_BRANCH = ("is no longer on any branch", "are no longer on any branch")
REWRITES = ("commit (amend)", "reset", "rebase", "pull")

# How far from its command a commit with no known hash or subject may be dated: hooks take time.
NEARBY = 120

Patch = set[tuple[str, bool, str]]  # a file, whether the line was added, and the line

_DIFF = ("--patch", "--unified=0", "--root", "--no-renames", "--no-prefix", "--ignore-submodules")
_FILE = "diff --git "


class Node:
    """A commit in the repository."""

    def __init__(self, record: str) -> None:
        self.sha, self.tree, parents, authored, committed, refs, self.subject, self.body = record.split(
            "\n", 7
        )
        self.parents = parents.split()
        self.authored, self.committed = int(authored or 0), int(committed or 0)
        self.refs = refs.replace(" -> ", ", ").split(", ") if refs else []

    def mentions(self, subject: str) -> bool:
        """Whether this reads as a squash of a commit: git and the forges list the subjects that went in."""
        if self.subject.rpartition(" (#")[0] == subject:
            return True
        return subject in self.body and any(line.strip("*- \t") == subject for line in self.body.split("\n"))

    @property
    def reverts(self) -> str:
        """The start of the hash that git's own message for a revert names."""
        return self.body.partition("This reverts commit ")[2][:7]


class Graph:
    """The commits of all branches from some time on. One git process answers every question about them."""

    def __init__(self, tree: Tree, since: float) -> None:
        self.nodes = {node.sha: node for node in _nodes(tree.ask(*_graph_command(tree, since)))}
        self.here = self.reach([tree.head()])
        self.then = self.reach([tree.base()])
        self.pushed = self.reach(self._tips("refs/remotes/"))
        self.present = self.here | self.pushed | self.reach(self._tips("refs/heads/"))

    def reach(self, tips: Iterable[str | None], seen: set[str] | None = None) -> set[str]:
        seen = set() if seen is None else seen
        pending = list(tips)
        while pending:
            if (sha := pending.pop()) and sha in self.nodes and sha not in seen:
                seen.add(sha)
                pending += self.nodes[sha].parents
        return seen

    def among(self, shas: set[str]) -> list[Node]:
        """Oldest first."""
        return [node for node in reversed(self.nodes.values()) if node.sha in shas]

    def branch_of(self, sha: str) -> str:
        seen: set[str] = set()
        for prefix in ("refs/heads/", "refs/remotes/"):
            for tip in self._tips(prefix):
                if sha in self.reach([tip], seen):
                    return next(ref for ref in self.nodes[tip].refs if ref.startswith(prefix))[len(prefix) :]
        return "another branch"

    def _tips(self, prefix: str) -> list[str]:
        return [sha for sha, node in self.nodes.items() if any(ref.startswith(prefix) for ref in node.refs)]


def start(tree: Tree) -> None:
    tree.start(*_graph_command(tree, tree.context.claims.started - SLACK))


class Fates:
    """What became of some commits in one work tree.

    `own` holds them and their rewritten forms. `lost` is set if one left this branch, and `missing`
    names those that are on no branch, `reverted` those that were undone with no other work to follow.
    Of a tree `beside` the session's own, only the commits that were made there are followed, and `rest`
    holds the others.
    """

    def __init__(self, tree: Tree, claims: list[Commit], *, beside: bool = False) -> None:
        self.own: set[str] = set()
        self.lost = False
        self.push_unknown = False  # one may have been pushed without a trace in this clone
        self.missing: list[str] = []
        self.rest: list[Commit] = []
        self._tree = tree
        self._has_remote = bool(tree.settings.remotes())
        self._unpushed: set[str] = set()
        self._dropped: list[str] = []  # by the session itself
        self._groups: dict[tuple[Verdict, str, str], list[str]] = {}
        originals = self._load([_hash(claim) for claim in claims])
        self._taken = {node.sha for node in originals if node}
        made = [
            (claim, known if _hash(claim) else self._identify(claim))
            for claim, known in zip(claims, originals, strict=True)
        ]
        nodes = [node for _, node in made if node]
        since = min((node.committed for node in nodes), default=0)
        self._patches = Patches(tree, [node.sha for node in nodes], since)
        graph, unedited = self._graph, _without_edits(made, tree)
        self._maybe_reverts = [
            (node, graph.reach(node.parents))
            for node in graph.among(graph.here)
            if node.reverts or node.sha in unedited
        ]
        self._standing: list[Node] = []
        self._undone: list[tuple[Node, Node]] = []  # each with the commit that reverts it
        for claim, original in made:
            if not beside or (original and original.sha in self._graph.present):
                self._follow(claim, original)
            else:
                self.rest.append(claim)
        for name in self._dropped if not self.own else ():  # else they were drafts of what it kept
            self._miss(name, "holds", *ON_NO_BRANCH)

    @property
    def unpushed(self) -> int | None:
        if not self._has_remote or (self.push_unknown and not self._unpushed):
            return None
        return len(self._unpushed)

    @property
    def reverted(self) -> list[str]:
        reverts = {revert.sha for _, revert in self._undone}
        latest = max((node.committed for node in self._standing if node.sha not in reverts), default=0)
        return [
            node.sha[:7] for node, revert in self._undone if revert.committed >= latest and not node.reverts
        ]

    def checks(self) -> list[Check]:
        """One for each fate, however many commits share it."""
        checks = []
        for (verdict, one, many), listed in self._groups.items():
            names = list(dict.fromkeys(reversed(listed)))
            detail = f"commits {few(names)} {many}" if names[1:] else f"commit {names[0]} {one}"
            checks.append(Check("git", names[0], verdict, detail))
        return checks

    def _load(self, hashes: list[str]) -> list[Node | None]:
        since = self._tree.context.claims.started - SLACK
        self._graph = Graph(self._tree, since)
        known = list(self._graph.nodes.values())
        if missing := [sha for sha in hashes if sha and not _by_hash(known, sha)]:
            strays = _nodes(self._tree.ask(*LOG, FORMAT, "--no-walk", *missing, "--"))
            if (oldest := min((node.committed for node in strays), default=since)) < since:
                self._graph = Graph(self._tree, oldest)
            known += strays
        return [_by_hash(known, sha) if sha else None for sha in hashes]

    def _identify(self, claim: Commit) -> Node | None:
        """The commit that a command made without showing its hash."""
        graph, cutoff = self._graph, self._tree.context.cutoff
        matches = [
            node
            for node in graph.nodes.values()
            if node.committed <= cutoff
            and (
                _same_subject(node, claim.subject)
                if claim.subject
                else abs(node.committed - claim.time) <= NEARBY
            )
            and (claim.subject or node.sha in graph.then)
        ]
        node = min(
            matches,
            key=lambda n: (n.sha in self._taken, n.sha not in graph.then, abs(n.committed - claim.time)),
            default=None,
        )
        if node:
            self._taken.add(node.sha)
        return node

    def _follow(self, claim: Commit, original: Node | None) -> None:
        graph = self._graph
        subject = original.subject if original else claim.subject or ""
        name = original.sha if original else _hash(claim)
        name = name[:7] or (f'"{clean(subject, 40)}"' if subject else f"(#{claim.at})")
        if original and original.sha in graph.here:
            self._on_this_branch(name, original)
        elif copy := self._copy(original, subject, graph.here):
            self._taken.add(copy.sha)
            if copy.committed <= self._tree.context.cutoff:
                self._on_this_branch(copy.sha[:7], copy)
            else:
                state = self._keep(copy)
                one = f"was amended or rebased, now {copy.sha[:7]}{state}"
                self._note(name, "changed", one, f"were amended or rebased{state}")
        elif squash := self._squash(original, subject, graph.here):
            tail = f"squashed into {squash.sha[:7]}{self._keep(squash)}"
            self._note(name, self._verdict(squash), f"was {tail}", f"were {tail}")
        elif original and original.sha in graph.present:
            left = original.sha in graph.then
            self.lost |= left
            tail = f"on {clean(graph.branch_of(original.sha), 200)}, not on this branch{self._keep(original)}"
            self._note(name, "changed" if left else "holds", f"is {tail}", f"are {tail}")
        elif original and original.sha not in graph.then and self._rewritten_by_session(original):
            if self._rewritten_by_session(original, ("reset",)):
                self._dropped.append(name)
        elif moved := self._successor(original, subject, graph.present - graph.here):
            self.lost = True
            where = clean(graph.branch_of(moved.sha), 200)
            tail = f"rewritten on {where}, not on this branch{self._keep(moved)}"
            self._note(name, self._verdict(moved), f"was {tail}", f"were {tail}")
        elif original and self._tree.uses_jj():  # where a commit needs no branch
            self.lost = True
            tail = "not checked out; see `jj log`"
            self._note(name, "unknown", f"is {tail}", f"are {tail}")
        elif original:
            self.lost = True
            self._miss(name, "changed", *ON_NO_BRANCH)
        elif _hash(claim) and not self._worked_elsewhere():
            self._miss(name, "changed", "is not in this repository", "are not in this repository")
        else:
            self._miss(name, "unknown", "was not found here", "were not found here")

    def _on_this_branch(self, name: str, node: Node) -> None:
        graph = self._graph
        # A forge that squashes or rebases a pull request leaves the local commit looking unpushed.
        if graph.pushed and node.sha not in graph.pushed:
            upstream = {
                sha for sha in graph.pushed - graph.here if graph.nodes[sha].committed > node.committed
            }
            if merged := self._successor(node, node.subject, upstream):
                self.own.add(node.sha)
                tail = f"merged into {clean(graph.branch_of(merged.sha), 200)}"
                self._note(name, self._verdict(merged), f"was {tail}", f"were {tail}")
                return
        state = self._keep(node)
        if revert := self._revert(node):
            self._undone.append((node, revert))
            tail = f"reverted by {revert.sha[:7]}"
            self._note(name, self._verdict(revert), f"was {tail}", f"were {tail}")
        else:
            self._standing.append(node)
            self._note(name, "holds", f"is on this branch{state}", f"are on this branch{state}")

    def _revert(self, node: Node) -> Node | None:
        """The commit on this branch that undoes this one, unless that was undone in turn."""
        for other, ancestors in self._maybe_reverts:
            if node.sha in ancestors and self._undoes(other, node) and not self._revert(other):
                return other
        return None

    def _undoes(self, later: Node, node: Node) -> bool:
        if not later.reverts:
            return self._patches.undoes(later.sha, node.sha)
        if any(sha.startswith(later.reverts) for sha in self._graph.here):
            return node.sha.startswith(later.reverts)
        return later.subject.startswith(f'Revert "{node.subject}"')  # a rebase has outdated the hash

    def _successor(self, original: Node | None, subject: str, shas: set[str]) -> Node | None:
        return self._copy(original, subject, shas) or self._squash(original, subject, shas)

    def _worked_elsewhere(self) -> bool:
        """Whether the session edited another repository too, where it may have made the commit."""
        folders = {os.path.dirname(edit.path) for edit in self._tree.context.claims.edits}
        ours = self._tree.checkout.common_dir
        return any(checkout and checkout.common_dir != ours for checkout in map(repo.locate, folders))

    def _copy(self, original: Node | None, subject: str, shas: set[str]) -> Node | None:
        """The commit as amended, rebased or picked. All of these keep the author's date."""
        nodes = self._graph.among(shas)
        if original is None:
            cutoff = self._tree.context.cutoff
            same = [n for n in nodes if _same_subject(n, subject) and n.sha not in self._taken]
            return min(same, key=lambda n: n.authored > cutoff, default=None)
        for node in nodes:
            alike = node.subject == subject or node.tree == original.tree or node.parents == original.parents
            if node.authored == original.authored and alike:
                return node
        return None

    def _squash(self, original: Node | None, subject: str, shas: set[str]) -> Node | None:
        graph = self._graph
        # The session may have squashed or merged it itself.
        fresh = shas if original and original.sha not in graph.then | graph.present else shas - graph.then
        later = [n for n in graph.among(fresh) if not original or n.committed >= original.committed]
        later = [n for n in later if len(n.parents) < 2]
        if found := next((n for n in later if subject and n.mentions(subject)), None):
            return found
        if original is None:
            return None
        # A squash with a new message still has the files of the last commit that went into it.
        line = [original]
        if original.sha in graph.then:
            line += [n for n in graph.among(graph.then - shas) if n.committed >= original.committed]
        trees = {node.tree for node in line}
        if found := next((n for n in later if n.tree in trees), None):
            return found
        # Where the branch had moved on, only the changed lines are the same.
        others = [n.sha for n in later if n.sha not in self._taken]
        sha = self._patches.holder(original.sha, others) if others else None
        return graph.nodes[sha] if sha else None

    def _rewritten_by_session(self, node: Node, actions: tuple[str, ...] = REWRITES) -> bool:
        return any(m.time >= node.committed and m.action.startswith(actions) for m in self._tree.moves_before)

    def _verdict(self, node: Node) -> Verdict:
        return "changed" if node.committed > self._tree.context.cutoff else "holds"

    def _keep(self, node: Node) -> str:
        """Count a commit as the session's, and say whether it is pushed."""
        self.own.add(node.sha)
        if node.sha in self._graph.pushed:
            return ", pushed"
        branch = self._tree.branch() if node.sha in self._graph.here else self._graph.branch_of(node.sha)
        if self._has_remote and not self._tree.settings.records_pushes(branch):
            self.push_unknown = True
            return ", maybe pushed (this clone keeps no record)"
        self._unpushed.add(node.sha)
        return ", not pushed" if self._has_remote else ""

    def _miss(self, name: str, verdict: Verdict, one: str, many: str) -> None:
        self.missing.append(name)
        self._note(name, verdict, one, many)

    def _note(self, name: str, verdict: Verdict, one: str, many: str) -> None:
        key = next((k for k in self._groups if (k[0], k[2]) == (verdict, many)), (verdict, one, many))
        self._groups.setdefault(key, []).append(name)


def _without_edits(made: list[tuple[Commit, Node | None]], tree: Tree) -> set[str]:
    """The commits that no edit led up to, as after `git revert --no-commit`."""
    edits = tree.context.claims.edits
    return {
        node.sha
        for (before, _), (claim, node) in pairwise(made)
        if node and not any(before.at < edit.at <= claim.at for edit in edits)
    }


def _graph_command(tree: Tree, since: float) -> tuple[str, ...]:
    then = tree.moves_before[-1].commit if tree.moves_before else None
    tips = ("HEAD", "--branches", "--remotes", then or "HEAD")
    return (*LOG, FORMAT, *DECORATE, f"--max-age={max(0, int(since))}", *tips, "--")


def _nodes(output: str) -> list[Node]:
    return [Node(record) for record in output.split("\0") if record]


def _hash(claim: Commit) -> str:
    sha = (claim.sha or "").lower()
    return sha if repo.is_hash(sha) else ""


def _by_hash(nodes: list[Node], prefix: str) -> Node | None:
    return next((node for node in nodes if node.sha.startswith(prefix)), None)


def _same_subject(node: Node, subject: str) -> bool:
    # A long subject may have been cut short in the transcript.
    subject = subject.strip().rstrip("…")
    return bool(subject) and (
        node.subject == subject or (len(subject) >= 40 and node.subject.startswith(subject))
    )


class Patches:
    """Tells commits apart by the lines that they change, where neither message nor tree says.

    One git process reads the session's commits, and one the later ones in the same files.
    """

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
                if not self._tree.context.deadline.left():
                    raise
                log = ""  # a partial clone lacks the old contents
            self._known[which] = _parse_patches(log)
        return self._known[which]


def _parse_patches(log: str) -> dict[str, Patch]:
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
