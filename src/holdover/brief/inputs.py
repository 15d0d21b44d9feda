"""All that is known when a brief is put into words."""

from __future__ import annotations

from dataclasses import field, replace

from holdover.brief.checks import Findings
from holdover.brief.handoff_note import is_settled, without_repeats
from holdover.brief.thread import ThreadSoFar
from holdover.brief.wording import Wording
from holdover.digest.model import Digest, Failure
from holdover.lazy import pattern
from holdover.light import light_dataclass
from holdover.model import Line, Session

_OFFERS_TO = pattern(
    r"(?i)\b(?:me to|(?:shall|should|can) (?:i|we)|ready to) (?:go ahead and |now )?(commit|push)\b"
)
_DELIVERING = pattern(r"(?i)(?:commit(?: and push)?|push)(?: (?:it|this|(?:the|my|our) [\w-]+))?\W*")
_QUOTED = pattern(r'"([^"]+)"')
_MORE = pattern(r"(?i)\b(?:or|pr|pull request|deploy|merge|release)\b|\?.*\?")


@light_dataclass
class OtherThread:
    """Another piece of work in the project, by the session where it stands."""

    session: Session
    ended: float
    title: str


@light_dataclass
class Aside:
    """Something to know about the brief itself. An `urgent` one comes before all else."""

    text: str
    urgent: bool = False


@light_dataclass
class BriefInput:
    session: Session
    ended: float
    digest: Digest
    findings: Findings
    wording: Wording
    successor: Session | None = None
    threads: list[OtherThread] = field(default_factory=list)
    neighbour: OtherThread | None = None
    notes: list[Aside] = field(default_factory=list)
    thread: ThreadSoFar = field(default_factory=ThreadSoFar)
    earlier_uncommitted: list[str] = field(default_factory=list)  # edits of the thread's earlier sessions
    flag_step: Line | None = None  # of a flag that stays set in the project

    def __post_init__(self) -> None:
        self.digest = replace(self.digest, question=self.digest.question or self.thread.question)
        if self._is_answered_by_git():
            self.digest.question = None

    def _is_answered_by_git(self) -> bool:
        """As "Want me to commit this?" is, once that has been committed."""
        question, found = self.digest.question, self.findings
        if (
            not question
            or question.session
            or not _OFFERS_TO.search(question.text)
            or _MORE.search(question.text)
        ):
            return False
        is_committed = (
            bool(self.digest.claims.edits and found.root) and found.uncommitted == [] and not found.undone
        )
        return is_committed and ("push" not in question.text.lower() or bool(found.pushed))

    @property
    def failures(self) -> list[Failure]:
        """Those that the verify command has not shown to be fixed."""
        every = [*self.digest.failures, *self.thread.failures]
        return [f for f in every if not (f.kind == "tests" and self.findings.verified)]

    @property
    def todos(self) -> list[Line]:
        """Those that stand: the note's, the session's own, then what earlier ones left."""
        others, note = [*self.digest.left, *self.thread.carried.todos], self.thread.note
        return note.open + without_repeats(others, note.open) if note else others

    @property
    def noted_step(self) -> Line | None:
        """The note's, unless later work has settled it, or git shows that it has been taken."""
        step, found = self.thread.note.step if self.thread.note else None, self.findings
        if step and found.commits_since and is_settled(step.text, _subjects(found)):
            return None
        if not step or not _DELIVERING.fullmatch(step.text):
            return step
        is_committed = found.tracked and found.uncommitted == [] and not found.undone
        is_made = is_committed and ("push" not in step.text.lower() or found.pushed)
        return None if is_made else step

    @property
    def instructions(self) -> list[Line]:
        return [*self.thread.carried.instructions, *self.digest.instructions]

    @property
    def remarks(self) -> list[Line]:
        return [*self.thread.carried.remarks, *self.digest.remarks]

    @property
    def decisions(self) -> list[Line]:
        note = self.thread.note
        noted = note.lines(note.row.content.decided) if note else []
        return without_repeats([*self.thread.carried.decisions, *self.digest.decisions], noted) + noted

    @property
    def dead_ends(self) -> list[Line]:
        note = self.thread.note
        noted = note.lines(note.row.content.dead_ends) if note else []
        return without_repeats([*self.thread.carried.dead_ends, *self.digest.dead_ends], noted) + noted

    def user_spoke_of(self, *steps: str) -> bool:
        """Whether a standing instruction names such a step. Then it is the user's to order."""
        said = " ".join(line.text for line in (*self.instructions, *self.remarks)).lower()
        return any(step in said for step in steps)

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


def _subjects(found: Findings) -> list[str]:
    """Of the commits that the checks name."""
    return [
        subject for check in found.checks if check.kind == "git" for subject in _QUOTED.findall(check.detail)
    ]
