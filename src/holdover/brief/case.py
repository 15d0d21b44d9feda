"""All that is known when a brief is put into words."""

from __future__ import annotations

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.brief.live import Findings
    from holdover.brief.wording import Wording
    from holdover.digest.gist import Failure, Gist
    from holdover.model import Session


class Thread(Record):
    session: Session
    ended: float


class Note(Record):
    """Something to know about the brief itself. An `urgent` one comes before all else."""

    text: str
    urgent: bool = False


class Case(Record):
    session: Session
    ended: float
    gist: Gist
    findings: Findings
    wording: Wording
    successor: Session | None = None
    threads: list[Thread] = []
    neighbour: Thread | None = None
    notes: list[Note] = []

    @property
    def failures(self) -> list[Failure]:
        """Those that the verify command has not shown to be fixed."""
        return [f for f in self.gist.failures if not (f.kind == "tests" and self.findings.verified)]
