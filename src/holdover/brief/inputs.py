"""All that is known when a brief is put into words."""

from __future__ import annotations

from dataclasses import dataclass, field

from holdover.brief.checks import Findings
from holdover.brief.wording import Wording
from holdover.digest.model import Digest, Failure
from holdover.model import Line, Session


@dataclass
class Thread:
    session: Session
    ended: float


@dataclass
class Note:
    """Something to know about the brief itself. An `urgent` one comes before all else."""

    text: str
    urgent: bool = False


@dataclass
class BriefInput:
    session: Session
    ended: float
    digest: Digest
    findings: Findings
    wording: Wording
    successor: Session | None = None
    threads: list[Thread] = field(default_factory=list)
    neighbour: Thread | None = None
    notes: list[Note] = field(default_factory=list)

    @property
    def failures(self) -> list[Failure]:
        """Those that the verify command has not shown to be fixed."""
        return [f for f in self.digest.failures if not (f.kind == "tests" and self.findings.verified)]

    @property
    def pushed(self) -> bool:
        """Whether the session's commits are on a remote: by git, or else by the transcript."""
        if self.findings.pushed is not None:
            return self.findings.pushed
        return bool(self.digest.claims.commits) and not self.digest.unpushed

    @property
    def reverted(self) -> list[str]:
        """Its commits that were undone with no other work to follow: by git, or else by the transcript."""
        commits = self.digest.claims.commits
        if self.findings.here or not commits:
            return self.findings.reverted
        return [
            commit.sha or f'"{commit.subject}"'
            for commit in commits
            if commits[-1].subject == f'Revert "{commit.subject}"'
        ]

    @property
    def set_aside(self) -> Line | None:
        """The session's command that took edits away, unless git shows that they are back."""
        found = self.findings
        return self.digest.set_aside if found.undone or found.uncommitted is None else None

    @property
    def undone(self) -> list[str]:
        """Edits that are in no file and no commit, less those put back by name beside other work."""
        claims, found = self.digest.claims, self.findings
        kept = claims.commits or any(not (e.removed or e.path in found.undone) for e in claims.edits)
        meant = {edit.path for edit in claims.edits if edit.reverted and kept}
        undone = [path for path in found.undone if path not in meant]
        return undone + found.gone if found.stashed else undone
